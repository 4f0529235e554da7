<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>body</Name><Type>read</Type></Param>
    <Param id="100"><Name>ports</Name><Type>array</Type><ArrayOptions index="1"><ColumnOption idx="0" pid="101"/></ArrayOptions></Param>
    <Param id="101"><Name>port</Name><Type>read</Type></Param>
    <Param id="200"><Name>fans</Name><Type>array</Type><ArrayOptions index="0"><ColumnOption idx="0" pid="201"/></ArrayOptions><Extract from="1" json="fans"/></Param>
    <Param id="201"><Name>fan</Name><Type>read</Type></Param>
  </Params>
</Protocol>
