<Protocol>
  <Name>json-list</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>total</Name><Type>read</Type><Extract from="1" json="total"/></Param>
    <Param id="100"><Name>ports</Name><Type>array</Type><Extract from="1" json="data.ports"/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/><ColumnOption idx="2" pid="103"/><ColumnOption idx="3" pid="104"/><ColumnOption idx="4" pid="105"/></ArrayOptions></Param>
    <Param id="101"><Name>id</Name><Type>read</Type><Extract json="slot;port" join="."/></Param>
    <Param id="102"><Name>level</Name><Type>read</Type><Extract json="in.level"/></Param>
    <Param id="103"><Name>note</Name><Type>read</Type></Param>
    <Param id="104"><Name>place</Name><Type>read</Type><Extract json="@key"/></Param>
    <Param id="105"><Name>vlan</Name><Type>read</Type><Extract regex="vlan(\d+)"/></Param>
    <Param id="200"><Name>upPorts</Name><Type>array</Type><Extract from="1" json='data.ports.#(state=="up")#'/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="201"/></ArrayOptions></Param>
    <Param id="201"><Name>up</Name><Type>read</Type><Extract json="port"/></Param>
  </Params>
</Protocol>
