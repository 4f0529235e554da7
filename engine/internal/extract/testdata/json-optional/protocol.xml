<Protocol>
  <Name>json-optional</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>fans</Name><Type>array</Type>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="11"/></ArrayOptions>
      <Extract from="1" json="fans" optional="true"/></Param>
    <Param id="11"><Name>fan</Name><Type>read</Type><Extract json="@this"/></Param>
  </Params>
</Protocol>
