<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="100"><Name>ports</Name><Type>array</Type><ArrayOptions onAdd="101"><ColumnOption idx="0" pid="101"/></ArrayOptions></Param>
    <Param id="101"><Name>port</Name><Type>read</Type></Param>
  </Params>
  <HTTP>
    <Session id="1" forEach="101"><Connection id="1"><Request url="/"/><Response><Content pid="100"/></Response></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1"><Content><Session>1</Session></Content></Group>
  </Groups>
  <Timers>
    <Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer>
  </Timers>
  <Triggers>
    <Trigger id="1"><On>protocol</On><Time>after startup</Time><Type>action</Type><Content><Id>1</Id></Content></Trigger>
  </Triggers>
  <Actions>
    <Action id="1"><On id="100">parameter</On><Type>increment</Type></Action>
  </Actions>
</Protocol>
