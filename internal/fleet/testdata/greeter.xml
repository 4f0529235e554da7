<Protocol>
  <Name>Greeter</Name>
  <Params>
    <Param id="1" save="true"><Name>body</Name><Type>read</Type></Param>
    <Param id="2"><Name>greet</Name><Type>write</Type></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request verb="GET" url="/"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Type>poll</Type><Content><Session>1</Session></Content></Group></Groups>
  <Triggers><Trigger id="1"><On id="2">parameter</On><Time>change</Time><Type>action</Type><Content><Id>1</Id></Content></Trigger></Triggers>
  <Actions><Action id="1"><On id="1">group</On><Type>execute</Type></Action></Actions>
  <Timers><Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>
