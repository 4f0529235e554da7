<Protocol>
  <Name>Broken</Name>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/"/></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1"><Content><Session>1</Session><Action>1</Action></Content></Group>
  </Groups>
  <Actions>
    <Action id="1"><On>protocol</On><Type>sleep</Type></Action>
  </Actions>
  <Timers>
    <Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer>
  </Timers>
</Protocol>
