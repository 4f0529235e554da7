<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>a</Name><Type>read</Type></Param>
    <Param id="1"><Name>b</Name><Type>read</Type></Param>
  </Params>
  <HTTP>
    <Session id="1">
      <Connection id="1"><Request/></Connection>
      <Connection id="1"><Request/></Connection>
    </Session>
  </HTTP>
  <Groups>
    <Group id="1"><Content><Session>1</Session></Content></Group>
  </Groups>
  <Timers>
    <Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer>
  </Timers>
  <Threads>
    <Thread id="1" connection="0"/>
    <Thread id="1" connection="0"/>
  </Threads>
</Protocol>
