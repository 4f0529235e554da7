<Protocol>
  <Name>Broken</Name>
  <Type advanced="snmpv2:Traps">gpib</Type>
  <Params>
    <Param id="1"><Name>uptime</Name><Type>read</Type><SNMP><Enabled>true</Enabled></SNMP></Param>
    <Param id="2"><Name>level</Name><Type>read</Type><Interprete><Type>double</Type><Range><Low>0</Low></Range></Interprete><Extract from="1" json="a"/></Param>
  </Params>
  <Pairs>
    <Pair id="1"/>
  </Pairs>
  <Triggers>
    <Trigger id="1"><On>protocol</On><Time>after startup</Time><Type>action</Type><Content><Id>1</Id><Id>2</Id></Content></Trigger>
  </Triggers>
  <Actions>
    <Action id="1"><On id="1">parameter</On><Type>merge</Type></Action>
    <Action id="2"><On id="1">parameter</On><Type value="5">copy</Type></Action>
  </Actions>
</Protocol>
