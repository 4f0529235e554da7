<Protocol>
  <Name>agent</Name>
  <Version>1.0.0.1</Version>
  <Type>snmpv2</Type>
  <Params>
    <Param id="1">
      <Name>name</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.5.0</OID></SNMP>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
  </Params>
  <Groups>
    <Group id="1"><Name>poll</Name><Content><Param>1</Param></Content></Group>
  </Groups>
  <Timers>
    <Timer id="1"><Time>3600000</Time><Content><Group>1</Group></Content></Timer>
  </Timers>
</Protocol>
