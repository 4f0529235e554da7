<Protocol>
  <Name>csv</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>first</Name><Type>read</Type><Extract from="1" csv="svname"/></Param>
    <Param id="100"><Name>servers</Name><Type>array</Type><Extract from="1" csv="rows"/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/><ColumnOption idx="2" pid="103"/><ColumnOption idx="3" pid="105"/></ArrayOptions></Param>
    <Param id="101"><Name>id</Name><Type>read</Type><Extract csv="pxname;svname" join="/"/></Param>
    <Param id="102"><Name>sessions</Name><Type>read</Type><Extract csv="scur"/></Param>
    <Param id="103"><Name>status</Name><Type>read</Type><Extract csv="status"/></Param>
    <Param id="105"><Name>tail</Name><Type>read</Type><Extract regex="[^,;]*$"/></Param>
  </Params>
</Protocol>
