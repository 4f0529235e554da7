<!-- Sets level for each pair of a value and its time. -->
<Protocol>
  <Name>History</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="2" trending="true" historySet="true" save="true"><Name>level</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer></Timers>
  <QActions>
    <QAction id="1" encoding="javascript" triggers="1">
      for (const [level, time] of JSON.parse(protocol.getParameter("reply"))) protocol.setParameter("level", level, time);
    </QAction>
  </QActions>
</Protocol>
