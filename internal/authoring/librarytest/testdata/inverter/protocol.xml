<Protocol>
  <Name>inverter</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>power</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="power"/></Param>
    <Param id="11"><Name>energy</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="energy"/></Param>
    <Param id="12"><Name>serial</Name><Type>read</Type><Extract from="1" json="serial"/></Param>
    <Param id="30"><Name>scriptEnergy</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="31"><Name>scriptText</Name><Type>read</Type></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/status"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>10000</Time><Content><Group>1</Group></Content></Timer></Timers>
  <QActions>
    <QAction id="1" encoding="javascript" triggers="1"><![CDATA[
      protocol.setParameter("scriptEnergy", JSON.parse(protocol.getParameter("reply")).energy ?? null);
      protocol.setParameter("scriptText", JSON.stringify([protocol.getParameter("scriptEnergy")]));
    ]]></QAction>
  </QActions>
</Protocol>
