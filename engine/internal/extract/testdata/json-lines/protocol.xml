<Protocol>
  <Name>json-lines</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>count</Name><Type>read</Type><Extract from="1" json="..#"/></Param>
    <Param id="11"><Name>first</Name><Type>read</Type><Extract from="1" json="..0.level"/></Param>
    <Param id="100"><Name>events</Name><Type>array</Type><Extract from="1" json="..@this"/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/></ArrayOptions></Param>
    <Param id="101"><Name>id</Name><Type>read</Type><Extract json="id"/></Param>
    <Param id="102"><Name>level</Name><Type>read</Type><Extract json="level"/></Param>
  </Params>
</Protocol>
