<Protocol>
  <Name>Traps</Name>
  <Type>snmpv2</Type>
  <Params>
    <Param id="1">
      <Name>inputTrap</Name><Type>dummy</Type>
      <SNMP>
        <Enabled>true</Enabled>
        <TrapOID type="complete" mapAlarm="TRUE|Severity:1:Critical,1;Normal,2|Value:input [2] lost|Link:2">1.3.6.1.4.1.32473.0.1</TrapOID>
      </SNMP>
    </Param>
  </Params>
</Protocol>
