<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>count</Name><Type>read</Type></Param>
  </Params>
  <Triggers>
    <Trigger id="1"><On>protocol</On><Time>after startup</Time><Type>trigger</Type><Content><Id>2</Id></Content></Trigger>
    <Trigger id="2"><Type>trigger</Type><Content><Id>3</Id></Content></Trigger>
    <Trigger id="3"><Type>trigger</Type><Content><Id>2</Id></Content></Trigger>
    <Trigger id="4"><On id="1">parameter</On><Time>change</Time><Type>action</Type><Content><Id>1</Id></Content></Trigger>
  </Triggers>
  <Actions>
    <Action id="1"><On id="1">parameter</On><Type>increment</Type></Action>
  </Actions>
</Protocol>
