<Protocol>
  <Name>bad-paths</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>query</Name><Type>read</Type><Extract from="1" json="a.#(b==1"/></Param>
    <Param id="11"><Name>modifier</Name><Type>read</Type><Extract from="1" json="a.@revers"/></Param>
    <Param id="12"><Name>redfish</Name><Type>read</Type><Extract from="1" json="@odata.id"/></Param>
    <Param id="13"><Name>index</Name><Type>read</Type><Extract from="1" json="ports[0].name"/></Param>
    <Param id="14"><Name>open</Name><Type>read</Type><Extract from="1" xpath="/a["/></Param>
    <Param id="15"><Name>junk</Name><Type>read</Type><Extract from="1" xpath="/a]b"/></Param>
    <Param id="16"><Name>argument</Name><Type>read</Type><Extract from="1" xpath="sum('x')"/></Param>
    <Param id="17"><Name>look</Name><Type>read</Type><Extract from="1" regex="(?=a)"/></Param>
    <Param id="100"><Name>counted</Name><Type>array</Type><Extract from="1" xpath="count(//a)"/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/></ArrayOptions></Param>
    <Param id="101"><Name>id</Name><Type>read</Type><Extract xpath="@id"/></Param>
    <Param id="102"><Name>other</Name><Type>read</Type><Extract json="id"/></Param>
  </Params>
</Protocol>
