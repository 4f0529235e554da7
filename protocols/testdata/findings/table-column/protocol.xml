<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="100"><Name>ports</Name><Type>array</Type></Param>
    <Param id="200"><Name>fans</Name><Type>array</Type><ArrayOptions index="0"><ColumnOption idx="0" pid="201"/><ColumnOption idx="2" pid="202"/><ColumnOption idx="2" pid="203"/></ArrayOptions></Param>
    <Param id="201"><Name>fan</Name><Type>read</Type></Param>
    <Param id="202"><Name>speed</Name><Type>read</Type></Param>
    <Param id="203"><Name>limit</Name><Type>fixed</Type></Param>
    <Param id="300"><Name>slots</Name><Type>array</Type><ArrayOptions index="0"><ColumnOption idx="0" pid="301"/><ColumnOption idx="1" pid="201"/><ColumnOption idx="2" pid="302"/><ColumnOption idx="3" pid="303"/></ArrayOptions></Param>
    <Param id="301"><Name>slot</Name><Type>read</Type></Param>
    <Param id="302"><Name>eject</Name><Type>write</Type></Param>
    <Param id="303"><Name>card</Name><Type>read</Type></Param>
    <Param id="400"><Name>cards</Name><Type>read</Type><ArrayOptions/></Param>
  </Params>
</Protocol>
