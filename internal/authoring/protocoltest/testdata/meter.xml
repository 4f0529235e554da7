<Protocol>
  <Name>Meter</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>celsius</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>°C</Units></Display><Extract from="1" json="celsius"/>
      <Alarm><Monitored>true</Monitored><MaH>40</MaH></Alarm></Param>
    <Param id="11"><Name>bytes</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display><Extract from="1" json="bytes"/></Param>
    <Param id="12"><Name>label</Name><Type>read</Type><Display><RTDisplay>true</RTDisplay></Display><Extract from="1" json="label"/></Param>
    <Param id="20"><Name>script</Name><Type>write</Type></Param>
    <Param id="100"><Name>ports</Name><Type>array</Type>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/></ArrayOptions>
      <Extract from="1" json="ports"/></Param>
    <Param id="101"><Name>port</Name><Type>read</Type><Extract json="id"/></Param>
    <Param id="102"><Name>state</Name><Type>read</Type><Extract json="state"/></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request verb="GET" url="/status"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Type>poll</Type><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>10000</Time><Content><Group>1</Group></Content></Timer></Timers>
  <QActions>
    <QAction id="7" encoding="javascript" triggers="20">
      const wish = protocol.getParameter("script");
      while (wish === "loop");
      for (const kept = []; wish === "eat"; ) kept.push(new ArrayBuffer(2 ** 26));
    </QAction>
  </QActions>
</Protocol>
