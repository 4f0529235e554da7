<Protocol>
  <Name>Broken</Name>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/{id:7}"/><Response><Content pid="20"/></Response></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1" connection="2"><Content><Session>77</Session></Content></Group>
    <Group id="2" threadId="3"><Condition>id:9 == 1</Condition><Content><Session connection="5">1</Session></Content></Group>
  </Groups>
  <Timers>
    <Timer id="1"><Time>1000</Time><Content><Group>1</Group><Group>2</Group></Content></Timer>
  </Timers>
</Protocol>
