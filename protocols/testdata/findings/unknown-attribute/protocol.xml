<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>status</Name><Type>read</Type></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/"/><Response statusCod="1"/></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1"><Content><Session>1</Session></Content></Group>
  </Groups>
  <Timers>
    <Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer>
  </Timers>
</Protocol>
