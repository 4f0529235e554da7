<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>a</Name><Type>read</Type></Param>
  </Params>
  <Triggers>
    <Trigger id="1"><On>protocol</On><Time>after startup</Time><Condition>id:1 ==</Condition><Type>action</Type><Content></Content></Trigger>
    <Trigger id="2"><On>protocol</On><Time>after startup</Time><Condition>id:1 = 5</Condition><Type>action</Type><Content></Content></Trigger>
    <Trigger id="3"><On>protocol</On><Time>after startup</Time><Condition>id:1 == on</Condition><Type>action</Type><Content></Content></Trigger>
    <Trigger id="4"><On>protocol</On><Time>after startup</Time><Condition>(id:1 > 1</Condition><Type>action</Type><Content></Content></Trigger>
  </Triggers>
</Protocol>
