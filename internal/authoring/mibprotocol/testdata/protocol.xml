<?xml version="1.0" encoding="utf-8"?>
<Protocol xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="pollux.xsd">
  <Name>amplifier</Name>
  <Version>1.0.0</Version>
  <Description>Made from ACME-AMP-MIB</Description>
  <Type>snmpv2</Type>
  <Display defaultPage="System" pageOrder="System;Output;Peer"/>

  <!-- A MIB does not say which values are bad. To raise an alarm, give a parameter a limit, or for a discreet its bad values:
       <Alarm><Monitored>true</Monitored><MaH>3</MaH></Alarm> -->
  <Params>
    <!-- Page System. -->
    <Param id="100">
      <Name>ampModel</Name><Description>Model</Description><Type>read</Type>
      <Information><Subtext>The model, as in &lt;A&amp;B> ]]&gt; or -- {id:1}.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.1.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>System</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="101">
      <Name>ampSite</Name><Description>Site</Description><Type>read</Type>
      <Information><Subtext>Where it is.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.2.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>System</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="102" options="snmpSet">
      <Name>ampSite</Name><Description>Site</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.2.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay><Range><Low>1</Low><High>32</High></Range>
        <Positions><Position><Page>System</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="103">
      <Name>ampUpTime</Name><Description>Up Time</Description><Type>read</Type>
      <Information><Subtext>Since the start.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.3.0</OID><Type>timeticks</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:100</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>System</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type options="time">number</Type></Measurement>
    </Param>
    <Param id="104">
      <Name>ampClock</Name><Description>Clock (Hex)</Description><Type>read</Type>
      <Information><Subtext>The time.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.4.0</OID><Type>octetstringhex</Type></SNMP>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="105">
      <Name>ampClockText</Name><Description>Clock</Description><Type>read</Type>
      <Information><Subtext>The time.</Subtext></Information>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>System</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="106">
      <Name>ampMac</Name><Description>Mac</Description><Type>read</Type>
      <Information><Subtext>The MIB marks this as deprecated. Its address.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.5.0</OID><Type>octetstringhex</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>System</Page><Row>4</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="107">
      <Name>ampPassword</Name><Description>Password</Description><Type>read</Type>
      <Information><Subtext>Of the web page.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.6.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>System</Page><Row>5</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type options="password">string</Type></Measurement>
    </Param>
    <Param id="108" options="snmpSet">
      <Name>ampPassword</Name><Description>Password</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.6.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay><Range><Low>0</Low><High>255</High></Range>
        <Positions><Position><Page>System</Page><Row>5</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type options="password">string</Type></Measurement>
    </Param>
    <Param id="109" options="snmpSet">
      <Name>ampAction</Name><Description>Action</Description><Type>write</Type>
      <Information><Subtext>A command.</Subtext></Information>
      <Message>Setting Action may interrupt the device or lose data. Continue?</Message>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.7.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>System</Page><Row>6</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Reboot</Display><Value>1</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="110">
      <Name>ampFaults</Name><Description>Faults (Hex)</Description><Type>read</Type>
      <Information><Subtext>What is wrong.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.8.0</OID><Type>octetstringhex</Type></SNMP>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="111">
      <Name>ampFaultsText</Name><Description>Faults</Description><Type>read</Type>
      <Information><Subtext>What is wrong.</Subtext></Information>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>System</Page><Row>7</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>

    <!-- Page Output. -->
    <Param id="200">
      <Name>ampGain</Name><Description>Gain</Description><Type>read</Type>
      <Information><Subtext>The gain.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.2.1.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:10</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>dB</Units><Decimals>1</Decimals><Range><Low>-5.5</Low><High>30</High></Range>
        <Positions><Position><Page>Output</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>number</Type></Measurement>
    </Param>
    <Param id="201" options="snmpSet">
      <Name>ampGain</Name><Description>Gain</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.2.1.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>factor:10</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>dB</Units><Decimals>1</Decimals><Range><Low>-5.5</Low><High>30</High></Range>
        <Positions><Position><Page>Output</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>number</Type></Measurement>
    </Param>
    <Param id="202">
      <Name>ampMuted</Name><Description>Muted</Description><Type>read</Type>
      <Information><Subtext>No output.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.2.2.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Output</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>True</Display><Value>1</Value></Discreet>
          <Discreet><Display>False</Display><Value>2</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="203" options="snmpSet">
      <Name>ampMuted</Name><Description>Muted</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.2.2.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Output</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>True</Display><Value>1</Value></Discreet>
          <Discreet><Display>False</Display><Value>2</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <!-- The MIB gives this unit only in the description. -->
    <Param id="204" trending="true">
      <Name>ampSupply</Name><Description>Supply</Description><Type>read</Type>
      <Information><Subtext>The supply in tenths of volts.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.2.3.0</OID><Type>gauge32</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:10</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>V</Units><Decimals>1</Decimals>
        <Positions><Position><Page>Output</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>number</Type></Measurement>
    </Param>
    <Param id="205">
      <Name>ampTrips</Name><Description>Trips</Description><Type>read</Type>
      <Information><Subtext>Protective stops.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.2.4.0</OID><Type>counter32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Output</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>number</Type></Measurement>
    </Param>
    <Param id="206" trending="true">
      <Name>ampTripsRate</Name><Description>Trips Rate</Description><Type>read</Type>
      <Information><Subtext>The change of ampTrips per second.</Subtext></Information>
      <SNMP rate="true"><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.2.4.0</OID><Type>counter32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>2</Decimals>
        <Positions><Position><Page>Output</Page><Row>4</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>number</Type></Measurement>
    </Param>

    <!-- Table Port. -->
    <Param id="1000">
      <Name>ampPortTable</Name><Description>Port</Description><Type>array</Type>
      <Information><Subtext>The ports.</Subtext></Information>
      <ArrayOptions index="0">
        <NamingFormat>,1001,: ,1002</NamingFormat>
        <ColumnOption idx="0" pid="1001" type="snmp"/>
        <ColumnOption idx="1" pid="1002" type="snmp"/>
        <ColumnOption idx="2" pid="1004" type="snmp"/>
        <ColumnOption idx="3" pid="1005" type="snmp"/>
        <ColumnOption idx="4" pid="1006" type="snmp"/>
      </ArrayOptions>
      <SNMP><Enabled>true</Enabled><OID type="complete" options="instance;multipleGetBulk">1.3.6.1.4.1.32473.2.5</OID></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Output</Page><Row>5</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="1001">
      <Name>ampPortIndex</Name><Description>Index</Description><Type>read</Type>
      <Information><Subtext>From the left.</Subtext></Information>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="1002">
      <Name>ampPortName</Name><Description>Name</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.2.5.1.2</OID><Type>octetstring</Type></SNMP>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="1003" snmpSetAndGet="true">
      <Name>ampPortName</Name><Description>Name</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.2.5.1.2</OID><Type>octetstring</Type></SNMP>
      <Display><RTDisplay>true</RTDisplay><Range><Low>0</Low><High>255</High></Range></Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="1004">
      <Name>ampPortState</Name><Description>State</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.2.5.1.3</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Up</Display><Value>1</Value></Discreet>
          <Discreet><Display>No Signal</Display><Value>2</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="1005">
      <Name>ampPortInOctets</Name><Description>In Octets</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.2.6.1.1</OID><Type>counter64</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement><Type>number</Type></Measurement>
    </Param>
    <Param id="1006" trending="true">
      <Name>ampPortInOctetsRate</Name><Description>In Octets Rate</Description><Type>read</Type>
      <Information><Subtext>The change of ampPortInOctets, in bits per second.</Subtext></Information>
      <SNMP rate="true"><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.2.6.1.1</OID><Type>counter64</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>factor:8</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>bit/s</Units></Display>
      <Measurement><Type>number</Type></Measurement>
    </Param>

    <!-- Table Peer. -->
    <Param id="2000">
      <Name>ampPeerTable</Name><Description>Peer</Description><Type>array</Type>
      <ArrayOptions index="0" onAdd="2008" onDelete="2009">
        <ColumnOption idx="0" pid="2001" type="snmp"/>
        <ColumnOption idx="1" pid="2002" type="retrieved"/>
        <ColumnOption idx="2" pid="2003" type="retrieved"/>
        <ColumnOption idx="3" pid="2004" type="retrieved"/>
        <ColumnOption idx="4" pid="2005" type="retrieved"/>
        <ColumnOption idx="5" pid="2006" type="snmp"/>
      </ArrayOptions>
      <SNMP><Enabled>true</Enabled><OID type="complete" options="instance;multipleGetBulk">1.3.6.1.4.1.32473.3</OID></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Peer</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="2001">
      <Name>ampPeerInstance</Name><Description>Instance</Description><Type>read</Type>
      <Information><Subtext>The row's index in SNMP: ifIndex, ampPeerType, ampPeerAddress, ampPeerUser.</Subtext></Information>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="2002">
      <Name>ampPeerIfIndex</Name><Description>If Index</Description><Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement><Type>number</Type></Measurement>
    </Param>
    <Param id="2003">
      <Name>ampPeerType</Name><Description>Type</Description><Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Ipv4</Display><Value>1</Value></Discreet>
          <Discreet><Display>Ipv6</Display><Value>2</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="2004">
      <Name>ampPeerAddress</Name><Description>Address</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="2005">
      <Name>ampPeerUser</Name><Description>User</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="2006">
      <Name>ampPeerStatus</Name><Description>Status</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.3.1.4</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Active</Display><Value>1</Value></Discreet>
          <Discreet><Display>Not In Service</Display><Value>2</Value></Discreet>
          <Discreet><Display>Not Ready</Display><Value>3</Value></Discreet>
          <Discreet><Display>Create And Go</Display><Value>4</Value></Discreet>
          <Discreet><Display>Create And Wait</Display><Value>5</Value></Discreet>
          <Discreet><Display>Destroy</Display><Value>6</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="2007" snmpSetAndGet="true">
      <Name>ampPeerStatus</Name><Description>Status</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.3.1.4</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Active</Display><Value>1</Value></Discreet>
          <Discreet><Display>Not In Service</Display><Value>2</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <!-- These two add and delete a row, through its RowStatus column. -->
    <Param id="2008" options="snmpSet">
      <Name>ampPeerAddRow</Name><Description>Add Row</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.3.1.4</OID><Type>integer</Type></SNMP>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="2009" options="snmpSet">
      <Name>ampPeerDeleteRow</Name><Description>Delete Row</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.3.1.4</OID><Type>integer</Type></SNMP>
      <Measurement><Type>string</Type></Measurement>
    </Param>

    <!-- Traps. Check each severity against the device's manual: most MIBs give none, so it is guessed from the name.
         An alarm stays until a trap with the same Link and the severity Normal arrives, or an operator clears it. -->
    <Param id="3000">
      <Name>ampPortFailed</Name><Description>Port Failed</Description><Type>dummy</Type>
      <Information><Subtext>No signal.</Subtext></Information>
      <SNMP>
        <Enabled>true</Enabled>
        <TrapOID type="complete" mapAlarm="TRUE|Link:-3000,2|IgnoreSingleClear">1.3.6.1.4.1.32473.0.1</TrapOID>
        <TrapMappings>
          <TrapMapping bindingMatch="*" severity="Warning" value="Port Failed: Port State [1], Port Index [2]"/>
        </TrapMappings>
      </SNMP>
    </Param>
    <Param id="3001">
      <Name>ampPortOk</Name><Description>Port Ok</Description><Type>dummy</Type>
      <SNMP>
        <Enabled>true</Enabled>
        <TrapOID type="complete" mapAlarm="TRUE|Link:-3000,1|IgnoreSingleClear">1.3.6.1.4.1.32473.0.2</TrapOID>
        <TrapMappings>
          <TrapMapping bindingMatch="*" severity="Normal" value="Port Ok: Port Index [1]"/>
        </TrapMappings>
      </SNMP>
    </Param>
    <Param id="3002">
      <Name>ampPortEvent</Name><Description>Port Event</Description><Type>dummy</Type>
      <SNMP>
        <Enabled>true</Enabled>
        <TrapOID type="complete" mapAlarm="TRUE|Link:-3002,1|IgnoreSingleClear">1.3.6.1.4.1.32473.0.3</TrapOID>
        <TrapMappings>
          <TrapMapping bindingMatch="2:1" severity="Normal"/>
          <TrapMapping bindingMatch="2:2" severity="Minor"/>
          <TrapMapping bindingMatch="2:3" severity="Critical"/>
          <TrapMapping bindingMatch="*" severity="Information" value="Port Event: Port Name [1], Severity [2]"/>
        </TrapMappings>
      </SNMP>
    </Param>
    <Param id="3003">
      <Name>ampLogin</Name><Description>Login</Description><Type>dummy</Type>
      <SNMP>
        <Enabled>true</Enabled>
        <TrapOID type="complete" mapAlarm="TRUE">1.3.6.1.4.1.32473.0.4</TrapOID>
        <TrapMappings>
          <TrapMapping bindingMatch="*" severity="Information" value="Login: Site [2]"/>
        </TrapMappings>
      </SNMP>
    </Param>
  </Params>

  <Groups>
    <Group id="1">
      <Name>System: status</Name><Type>poll</Type>
      <Content multipleGet="true"><Param>103</Param><Param>104</Param><Param>106</Param><Param>110</Param></Content>
    </Group>
    <Group id="2">
      <Name>System: settings</Name><Type>poll</Type>
      <Content multipleGet="true"><Param>100</Param><Param>101</Param><Param>107</Param></Content>
    </Group>
    <Group id="3">
      <Name>Output: status</Name><Type>poll</Type>
      <Content multipleGet="true"><Param>202</Param><Param>204</Param><Param>205</Param><Param>206</Param></Content>
    </Group>
    <Group id="4">
      <Name>Output: settings</Name><Type>poll</Type>
      <Content multipleGet="true"><Param>200</Param></Content>
    </Group>
    <Group id="5">
      <Name>Port</Name><Type>poll</Type>
      <Content><Param>1000</Param></Content>
    </Group>
    <Group id="6">
      <Name>Peer</Name><Type>poll</Type>
      <Content><Param>2000</Param></Content>
    </Group>
  </Groups>

  <!-- Times are in milliseconds. A value that is set is read back at once, whatever its timer. -->
  <Timers>
    <Timer id="1">
      <Name>Status</Name><Time>10000</Time>
      <Content><Group>1</Group><Group>3</Group></Content>
    </Timer>
    <Timer id="2">
      <Name>Tables</Name><Time>30000</Time>
      <Content><Group>5</Group><Group>6</Group></Content>
    </Timer>
    <Timer id="3">
      <Name>Settings</Name><Time>300000</Time>
      <Content><Group>2</Group><Group>4</Group></Content>
    </Timer>
  </Timers>

  <QActions>
    <!-- Makes readable values of bytes, and of the parts of a row's instance. It runs only for a changed value or a new row. -->
    <QAction id="1" name="Decode" encoding="javascript" row="true" triggers="104;110;2001"><![CDATA[
      const source = protocol.getTriggerParameter();
      const parts = protocol.getParameter(source)?.match(/\w+/g) ?? [];
      const bytes = () => parts.map((pair) => parseInt(pair, 16));
      const next = () => (parts.length ? Number(parts.shift()) : NaN);
      const take = (count) => parts.splice(0, count).map(Number);
      const hex = (b) => b.map((byte) => byte.toString(16).padStart(2, "0").toUpperCase()).join(".");
      const text = (b) => {
        const decoded = new TextDecoder().decode(Uint8Array.from(b));
        return /[\x00-\x1f\x7f\ufffd]/.test(decoded) ? hex(b) : decoded;
      };
      const address = (b) => {
        if (b.length === 4) return b.join(".");
        if (b.length !== 16 || /^[\w-]+(\.[\w-]+)+$/.test(String.fromCharCode(...b))) return text(b);
        return [0, 2, 4, 6, 8, 10, 12, 14].map((i) => (b[i] * 256 + b[i + 1]).toString(16)).join(":");
      };
      const dateAndTime = (b) => {
        if (b.length !== 8 && b.length !== 11) return hex(b) || null;
        const two = (i) => String(b[i]).padStart(2, "0");
        const zone = b.length === 11 ? ` ${String.fromCharCode(b[8])}${two(9)}:${two(10)}` : "";
        return `${b[0] * 256 + b[1]}-${two(2)}-${two(3)} ${two(4)}:${two(5)}:${two(6)}${zone}`;
      };
      const bits = (b, names) => {
        if (protocol.getParameter(source) === null) return null;
        const set = [...Array(b.length * 8).keys()].filter((bit) => b[bit >> 3] & (0x80 >> (bit & 7)));
        return set.map((bit) => names[bit] ?? `Bit ${bit}`).join(", ") || "None";
      };

      switch (source) {
        case 104:
          protocol.setParameter(105, dateAndTime(bytes()));
          break;
        case 110:
          protocol.setParameter(111, bits(bytes(), { 0: "Over Temp", 9: "Fan" }));
          break;
        case 2001:
          protocol.setParameter(2002, next());
          protocol.setParameter(2003, next());
          protocol.setParameter(2004, address(take(next())));
          protocol.setParameter(2005, text(take(Infinity)));
          break;
      }
    ]]></QAction>
  </QActions>
</Protocol>
