<Protocol>
  <Name>Broken</Name>
  <HTTP>
    <Session id="1" loginMethod="credentials" userName="admin" password="123456"><Connection id="1"><Request url="/"/></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1"><Content><Session>1</Session></Content></Group>
  </Groups>
  <Timers>
    <Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer>
  </Timers>
</Protocol>
