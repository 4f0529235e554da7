<Protocol>
  <Name>json-fields</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>volts</Name><Type>read</Type><Extract from="1" json="psu.0.volts"/></Param>
    <Param id="11"><Name>counter</Name><Type>read</Type><Extract from="1" json="octets"/></Param>
    <Param id="12"><Name>link</Name><Type>read</Type><Extract from="1" json="@odata\.id"/></Param>
    <Param id="13"><Name>locked</Name><Type>read</Type><Extract from="1" json="locked"/></Param>
    <Param id="14"><Name>night</Name><Type>read</Type><Extract from="1" json="night"/></Param>
    <Param id="15"><Name>supplies</Name><Type>read</Type><Extract from="1" json="psu.#"/></Param>
    <Param id="16"><Name>backup</Name><Type>read</Type><Extract from="1" json='psu.#(name=="B").volts'/></Param>
    <Param id="17"><Name>names</Name><Type>read</Type><Extract from="1" json="psu.#.name"/></Param>
    <Param id="18"><Name>place</Name><Type>read</Type><Extract from="1" json="rack;unit" join="/"/></Param>
    <Param id="19"><Name>inner</Name><Type>read</Type><Extract from="1" json="packed.@fromstr.level"/></Param>
  </Params>
</Protocol>
