<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1" level="3"><Name>level</Name><Type>read</Type></Param>
    <Param id="2" setter="true"><Name>mode</Name><Type>read</Type></Param>
    <Param id="3"><Name>unit</Name><Type>read</Type><Interprete><Value>dB</Value></Interprete></Param>
  </Params>
  <HTTP>
    <Session id="1" loginOn="403"><Connection id="1"><Request url="/"/></Connection></Session>
    <Session id="2" logout="1"><Connection id="1"><Request><Data>a</Data><Parameters><Parameter key="b"/></Parameters></Request></Connection></Session>
    <Session id="3" userName="admin"><Connection id="1"><Request url="/a" pid="1"/></Connection></Session>
    <Session id="4"/>
  </HTTP>
  <Groups>
    <Group id="1" connection="1001"><Content><Session>1</Session><Session>2</Session><Session>3</Session><Session>4</Session></Content></Group>
  </Groups>
  <Triggers>
    <Trigger id="1"><On>protocol</On><Time>after startup</Time><Content><Id else="true">1</Id></Content></Trigger>
  </Triggers>
  <Actions>
    <Action id="1"><On id="1">parameter</On><Type id="2">clear</Type></Action>
  </Actions>
  <Timers>
    <Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer>
  </Timers>
</Protocol>
