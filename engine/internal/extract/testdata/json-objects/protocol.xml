<Protocol>
  <Name>json-objects</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="100"><Name>outlets</Name><Type>array</Type><Extract from="1" json="outlets"/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/></ArrayOptions></Param>
    <Param id="101"><Name>id</Name><Type>read</Type><Extract json="id"/></Param>
    <Param id="102"><Name>watts</Name><Type>read</Type><Extract json="watts"/></Param>
    <Param id="200"><Name>fans</Name><Type>array</Type><Extract from="1" json="fans"/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="201"/><ColumnOption idx="1" pid="202"/></ArrayOptions></Param>
    <Param id="201"><Name>fan</Name><Type>read</Type><Extract json="@key"/></Param>
    <Param id="202"><Name>rpm</Name><Type>read</Type><Extract json="@this"/></Param>
  </Params>
</Protocol>
