<Protocol>
  <Name>agent</Name>
  <Version>1.0.0.1</Version>
  <Type>snmpv2</Type>
</Protocol>
