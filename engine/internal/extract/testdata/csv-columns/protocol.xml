<Protocol>
  <Name>csv-columns</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="100"><Name>inputs</Name><Type>array</Type><Extract from="1" csv="rows"/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/><ColumnOption idx="2" pid="103"/></ArrayOptions></Param>
    <Param id="101"><Name>id</Name><Type>read</Type><Extract csv="id"/></Param>
    <Param id="102"><Name>level</Name><Type>read</Type><Extract csv="level"/></Param>
    <Param id="103"><Name>newer</Name><Type>read</Type><Extract csv="newer" optional="true"/></Param>
  </Params>
</Protocol>
