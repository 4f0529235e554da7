<Protocol>
  <Name>mixed</Name>
  <Version>1.0.0.1</Version>
  <Type advanced="snmpv3:agent">http</Type>
  <Params>
    <Param id="1"><Name>page</Name><Type>read</Type><Display><RTDisplay>true</RTDisplay></Display></Param>
    <Param id="2">
      <Name>level</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.1.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete><Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3">
      <Name>mac</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.2.0</OID><Type>octetstringhex</Type></SNMP>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4">
      <Name>password</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.3.0</OID><Type>octetstring</Type></SNMP>
      <Measurement><Type options="password">string</Type></Measurement>
    </Param>
    <Param id="52" options="snmpSet">
      <Name>level</Name><Type options="connection=1">write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.1.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
    </Param>
    <Param id="53" options="snmpSet">
      <Name>userStatus</Name><Type options="connection=1">write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.9.1.2.7</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
    </Param>
  </Params>
  <HTTP>
    <Session id="1">
      <Connection id="1"><Request verb="GET" url="/page"/><Response><Content pid="1"/></Response></Connection>
    </Session>
  </HTTP>
  <Groups>
    <Group id="1"><Type>poll</Type><Content><Session>1</Session></Content></Group>
    <Group id="2" connection="1"><Type>poll</Type><Content multipleGet="true"><Param>2</Param><Param>3</Param><Param>4</Param></Content></Group>
  </Groups>
  <Timers>
    <Timer id="1"><Time>10000</Time><Content><Group>1</Group><Group>2</Group></Content></Timer>
  </Timers>
</Protocol>
