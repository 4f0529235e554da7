<Protocol>
  <Name>Identical replies</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="2"><Name>runs</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="3"><Name>mode</Name><Type>read</Type></Param>
    <Param id="4" setter="true"><Name>mode</Name><Type>write</Type></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/status"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>10000</Time><Content><Group>1</Group></Content></Timer></Timers>
  <QActions>
    <QAction id="1" encoding="javascript" triggers="1"><![CDATA[
      protocol.setParameter("runs", protocol.getParameter("runs") + 1);
      protocol.setParameter("mode", JSON.parse(protocol.getParameter("reply")).mode);
    ]]></QAction>
  </QActions>
</Protocol>
