<Protocol>
  <Name>Tables</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="2"><Name>lastChange</Name><Type>read</Type></Param>
    <Param id="100">
      <Name>ports</Name><Type>array</Type>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/><ColumnOption idx="2" pid="103"/></ArrayOptions>
      <Extract from="1" json="ports"/>
    </Param>
    <Param id="101"><Name>port</Name><Type>read</Type><Extract json="id"/></Param>
    <Param id="102"><Name>link</Name><Type>read</Type><Extract json="link"/></Param>
    <Param id="103"><Name>note</Name><Type>read</Type></Param>
    <Param id="153" setter="true"><Name>note</Name><Type>write</Type></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/status"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>10000</Time><Content><Group>1</Group></Content></Timer></Timers>
  <QActions>
    <QAction id="1" encoding="javascript" triggers="102" row="true"><![CDATA[
      protocol.setParameter("lastChange", `${protocol.rowKey()} from ${protocol.oldRow()?.[1]} to ${protocol.newRow()[1]}`);
    ]]></QAction>
  </QActions>
</Protocol>
