<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>reboot</Name><Type>write</Type></Param>
    <Param id="2"><Name>unit</Name><Type>fixed</Type></Param>
    <Param id="3"><Name>go</Name><Type>write</Type></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/"/></Connection></Session>
    <Session id="2"><Connection id="1"><Request url="/"/></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1"><Content><Session>2</Session></Content></Group>
  </Groups>
  <Triggers>
    <Trigger id="1"><Type>action</Type><Content></Content></Trigger>
    <Trigger id="2"><Type>action</Type><Content></Content></Trigger>
  </Triggers>
  <Actions>
    <Action id="1"><On id="1">group</On><Type>execute</Type></Action>
  </Actions>
  <Timers>
    <Timer id="1"><Time initial="false">500</Time></Timer>
  </Timers>
  <QActions>
    <QAction id="1">protocol.log("never");</QAction>
    <QAction id="2" triggers="3">protocol.checkTrigger(2);</QAction>
  </QActions>
</Protocol>
