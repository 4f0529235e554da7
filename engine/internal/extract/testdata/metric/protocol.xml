<Protocol>
  <Name>metric</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>up</Name><Type>read</Type><Extract from="1" metric="up"/></Param>
    <Param id="11"><Name>one</Name><Type>read</Type><Extract from="1" metric='heat{slot="a"}'/></Param>
    <Param id="12"><Name>any</Name><Type>read</Type><Extract from="1" metric="heat"/></Param>
    <Param id="100"><Name>slots</Name><Type>array</Type><Extract from="1" metric="heat"/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/><ColumnOption idx="2" pid="103"/><ColumnOption idx="3" pid="104"/></ArrayOptions></Param>
    <Param id="101"><Name>id</Name><Type>read</Type><Extract metric="@slot;@kind" join="/"/></Param>
    <Param id="102"><Name>heat</Name><Type>read</Type><Extract metric="@value"/></Param>
    <Param id="103"><Name>absent</Name><Type>read</Type><Extract metric="@absent"/></Param>
    <Param id="104"><Name>line</Name><Type>read</Type><Extract regex=".*"/></Param>
  </Params>
</Protocol>
