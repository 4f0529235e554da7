<!-- The device of the test file in the manual. -->
<Protocol>
  <Name>Cooler</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>temperature</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Display><Units>°C</Units></Display><Extract from="1" json="celsius"/></Param>
    <Param id="20"><Name>fan</Name><Type>write</Type></Param>
    <Param id="100"><Name>ports</Name><Type>array</Type>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/></ArrayOptions>
      <Extract from="1" json="ports"/></Param>
    <Param id="101"><Name>portId</Name><Type>read</Type><Extract json="id"/></Param>
    <Param id="102"><Name>portState</Name><Type>read</Type><Extract json="state"/></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/status"/><Response><Content pid="1"/></Response></Connection></Session>
    <Session id="2"><Connection id="1"><Request verb="POST" url="/fan"><Data escape="form">speed={id:20}</Data></Request></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1"><Content><Session>1</Session></Content></Group>
    <Group id="2"><Content><Session>2</Session></Content></Group>
  </Groups>
  <Triggers><Trigger id="1"><On id="20">parameter</On><Time>change</Time><Content><Id>1</Id></Content></Trigger></Triggers>
  <Actions><Action id="1"><On id="2">group</On><Type>execute</Type></Action></Actions>
  <Timers><Timer id="1"><Time>10000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>
