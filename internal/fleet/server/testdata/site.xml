<Protocol>
  <Name>Site</Name>
  <Params>
    <Param id="1" save="true"><Name>site</Name><Type>read</Type></Param>
    <Param id="2" setter="true"><Name>site</Name><Type>write</Type></Param>
  </Params>
  <HTTP><Session id="1"><Connection id="1"><Request verb="GET" url="/"/></Connection></Session></HTTP>
  <Groups><Group id="1"><Type>poll</Type><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>3600000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>
