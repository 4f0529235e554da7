<Protocol>
  <Params>
    <Param><Name>a</Name><Type>read</Type></Param>
    <Param id="2"><Name/><Type>read</Type></Param>
  </Params>
  <Triggers>
    <Trigger id="1"><On id="2">parameter</On><Type>action</Type><Content><Id>1</Id><Id>2</Id></Content></Trigger>
    <Trigger id="2"><On>protocol</On><Time value="1">after startup</Time><Type>action</Type><Content></Content></Trigger>
  </Triggers>
  <Actions>
    <Action id="1"><On>group</On><Type>execute</Type></Action>
    <Action id="2"><On id="2">parameter</On><Type>append</Type></Action>
  </Actions>
</Protocol>
