<Protocol>
  <Name>Broken</Name>
  <Type advanced="http:Backup">http</Type>
  <Params>
    <Param id="1"><Name>body</Name><Type>read</Type></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1"><Content><Session>1</Session></Content></Group>
    <Group id="2" connection="1"><Content><Session>1</Session></Content></Group>
  </Groups>
  <Timers>
    <Timer id="1"><Time>1000</Time><Content><Group>1</Group><Group>2</Group></Content></Timer>
  </Timers>
</Protocol>
