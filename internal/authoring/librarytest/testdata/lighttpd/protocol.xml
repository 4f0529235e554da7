<Protocol>
  <Name>lighttpd</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="2"><Name>busy</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="BusyServers"/></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/status?json"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>10000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>
