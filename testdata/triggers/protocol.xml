<Protocol>
  <Name>Triggers</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="2" setter="true"><Name>reply</Name><Type>write</Type></Param>
    <Param id="3"><Name>trace</Name><Type>read</Type></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/status"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>10000</Time><Content><Group>1</Group></Content></Timer></Timers>
  <Triggers>
    <Trigger id="1">
      <On id="1">parameter</On><Time>change</Time><Condition>id:1 > 5</Condition>
      <Content><Id>1</Id><Id else="true">2</Id></Content>
    </Trigger>
    <Trigger id="2"><On id="1">parameter</On><Time>change after response</Time><Content><Id>3</Id></Content></Trigger>
    <Trigger id="3"><On id="1">session</On><Time>timeout</Time><Content><Id>4</Id></Content></Trigger>
    <Trigger id="4"><On id="each">group</On><Time>after</Time><Content><Id>5</Id></Content></Trigger>
  </Triggers>
  <Actions>
    <Action id="1"><On id="3">parameter</On><Type value="high ">append</Type></Action>
    <Action id="2"><On id="3">parameter</On><Type value="low ">append</Type></Action>
    <Action id="3"><On id="3">parameter</On><Type value="replied ">append</Type></Action>
    <Action id="4"><On id="3">parameter</On><Type value="failed ">append</Type></Action>
    <Action id="5"><On id="3">parameter</On><Type value="done">append</Type></Action>
  </Actions>
</Protocol>
