<Protocol>
  <Name>csv-where</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>inputs</Name><Type>array</Type>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="11"/><ColumnOption idx="1" pid="12"/></ArrayOptions>
      <Extract from="1" csv="rows" where="kind = in"/></Param>
    <Param id="11"><Name>input</Name><Type>read</Type><Extract csv="name"/></Param>
    <Param id="12"><Name>line</Name><Type>read</Type><Extract regex=".*"/></Param>
  </Params>
</Protocol>
