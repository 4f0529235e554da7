<Protocol>
  <Name>xml-table</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>model</Name><Type>read</Type><Extract from="1" xpath="/s:switch/model"/></Param>
    <Param id="11"><Name>down</Name><Type>read</Type><Extract from="1" xpath="count(//port[link/@state='down'])"/></Param>
    <Param id="12"><Name>matched</Name><Type>read</Type><Extract from="1" xpath="//port[matches(@id, string(/*/model))]/@id"/></Param>
    <Param id="100"><Name>ports</Name><Type>array</Type><Extract from="1" xpath="/s:switch/card/port"/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/><ColumnOption idx="2" pid="103"/><ColumnOption idx="3" pid="104"/><ColumnOption idx="4" pid="105"/><ColumnOption idx="5" pid="106"/><ColumnOption idx="6" pid="107"/></ArrayOptions></Param>
    <Param id="101"><Name>id</Name><Type>read</Type><Extract xpath="../@slot;@id" join="/"/></Param>
    <Param id="102"><Name>state</Name><Type>read</Type><Extract xpath="link/@state"/></Param>
    <Param id="103"><Name>name</Name><Type>read</Type><Extract xpath="name"/></Param>
    <Param id="104"><Name>octets</Name><Type>read</Type><Extract xpath="s:count[@dir='in']"/></Param>
    <Param id="105"><Name>total</Name><Type>read</Type><Extract xpath="sum(s:count)"/></Param>
    <Param id="106"><Name>device</Name><Type>read</Type><Extract xpath="/s:switch/model"/></Param>
    <Param id="107"><Name>vlan</Name><Type>read</Type><Extract regex="vlan(\d+)"/></Param>
  </Params>
</Protocol>
