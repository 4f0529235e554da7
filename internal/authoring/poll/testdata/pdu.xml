<Protocol>
  <Name>PDU</Name>
  <Params>
    <Param id="1"><Name>body</Name><Type>read</Type></Param>
    <Param id="2"><Name>load</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>W</Units></Display><Extract from="1" json="load"/></Param>
    <Param id="3"><Name>rack</Name><Type>read</Type></Param>
    <Param id="100"><Name>outlets</Name><Type>array</Type>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/></ArrayOptions>
      <Extract from="1" json="outlets"/></Param>
    <Param id="101"><Name>id</Name><Type>read</Type><Extract json="id"/></Param>
    <Param id="102"><Name>on</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract json="on"/></Param>
    <Param id="152"><Name>on</Name><Type>write</Type><Interprete><Type>double</Type></Interprete>
      <Display><Range><Low>0</Low><High>1</High></Range></Display></Param>
  </Params>
  <HTTP>
    <Session id="1" login="3"><Connection id="1"><Request verb="GET" url="/status/{id:3}"/><Response><Content pid="1"/></Response></Connection></Session>
    <Session id="2" login="3"><Connection id="1"><Request verb="POST" url="/outlet/{id:101}/{id:152}"/></Connection></Session>
    <Session id="3" logout="4"><Connection id="1"><Request verb="POST" url="/login"/></Connection></Session>
    <Session id="4"><Connection id="1"><Request verb="POST" url="/logout"/><Response><Content pid="3"/></Response></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1"><Type>poll</Type><Content><Session>1</Session></Content></Group>
    <Group id="2"><Type>poll</Type><Content><Session>2</Session></Content></Group>
  </Groups>
  <Triggers><Trigger id="1"><On id="152">parameter</On><Time>change</Time><Type>action</Type><Content><Id>1</Id></Content></Trigger></Triggers>
  <Actions><Action id="1"><On id="2">group</On><Type>execute</Type></Action></Actions>
  <Timers><Timer id="1"><Time>1</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>
