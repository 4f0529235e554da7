<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>a</Name><Type>read</Type></Param>
  </Params>
  <Triggers>
    <Trigger id="1"><On>protocol</On><Time>after startup</Time><Type>action</Type><Content><Id>1</Id></Content></Trigger>
  </Triggers>
  <Actions>
    <Action id="1"><On id="1">parameter</On><Type>execute</Type></Action>
  </Actions>
</Protocol>
