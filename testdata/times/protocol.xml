<Protocol>
  <Name>Times</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10">
      <Name>started</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Measurement><Type options="datetime">number</Type></Measurement>
      <Extract from="1" json="started" time="rfc3339"/>
    </Param>
    <Param id="11">
      <Name>uptime</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Measurement><Type options="time">number</Type></Measurement>
    </Param>
  </Params>
  <QActions>
    <QAction id="1" encoding="javascript" triggers="1">protocol.setParameter("uptime", Date.now() / 1000 - protocol.getParameter("started"));</QAction>
  </QActions>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/status"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>10000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>
