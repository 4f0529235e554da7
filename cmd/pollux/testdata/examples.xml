<!-- Has the parameters that the manual's scripts use. -->
<Protocol>
  <Name>Examples</Name>
  <Params>
    <Param id="10"><Name>gain</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="11"><Name>temperature</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="12"><Name>uptime</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="20"><Name>body</Name><Type>read</Type></Param>
    <Param id="100">
      <Name>ports</Name><Type>array</Type>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/><ColumnOption idx="2" pid="103"/></ArrayOptions>
    </Param>
    <Param id="101"><Name>portId</Name><Type>read</Type></Param>
    <Param id="102"><Name>portState</Name><Type>read</Type></Param>
    <Param id="103"><Name>portOctets</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/"/><Response><Content pid="20"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>10000</Time><Content><Group>1</Group></Content></Timer></Timers>
  <Triggers><Trigger id="1"><Type>action</Type><Content><Id>1</Id></Content></Trigger></Triggers>
  <Actions><Action id="1"><On id="12">parameter</On><Type>clear</Type></Action></Actions>
  <QActions><QAction id="1" triggers="20" inputParameters="10"/></QActions>
</Protocol>
