<?xml version="1.0" encoding="utf-8"?>
<Protocol>
  <Name>Demo amplifier</Name>
  <Version>1.0.0.1</Version>
  <Description>A satellite amplifier that speaks SNMP</Description>
  <Type>snmpv2</Type>
  <Display defaultPage="General" pageOrder="General"/>

  <Params>
    <Param id="100">
      <Name>name</Name><Description>Name</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.5.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>

    <!-- The device counts in tenths of a dBm. -->
    <Param id="101" trending="true">
      <Name>outputPower</Name><Description>Output Power</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.1.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:10</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>dBm</Units><Decimals>1</Decimals>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="102" trending="true">
      <Name>consumption</Name><Description>Consumption</Description><Type>read</Type>
      <Information><Subtext>The rate of a counter of joules.</Subtext></Information>
      <SNMP rate="true"><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.2.0</OID><Type>counter32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>W</Units><Decimals>0</Decimals>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>

    <!-- A write twin with snmpSet sends its value, and the read twin is then read again. -->
    <Param id="103">
      <Name>mode</Name><Description>Mode</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.3.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Standby</Display><Value>1</Value></Discreet>
          <Discreet><Display>Transmit</Display><Value>2</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="153" options="snmpSet">
      <Name>mode</Name><Description>Mode</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.3.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Standby</Display><Value>1</Value></Discreet>
          <Discreet><Display>Transmit</Display><Value>2</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>

    <!-- With the option instance, the first column holds each row's instance. -->
    <Param id="1000">
      <Name>modules</Name><Description>Modules</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="1001" type="snmp"/>
        <ColumnOption idx="1" pid="1002" type="snmp"/>
        <ColumnOption idx="2" pid="1003" type="snmp"/>
      </ArrayOptions>
      <SNMP><Enabled>true</Enabled><OID type="complete" options="instance;multipleGetBulk">1.3.6.1.4.1.32473.1.4</OID></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="1001">
      <Name>moduleSlot</Name><Description>Slot</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1002">
      <Name>moduleLabel</Name><Description>Label</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.4.1.2</OID><Type>octetstring</Type></SNMP>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1052" options="snmpSet">
      <Name>moduleLabel</Name><Description>Label</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.4.1.2</OID><Type>octetstring</Type></SNMP>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1003" trending="true">
      <Name>moduleTemperature</Name><Description>Temperature</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.4.1.3</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>°C</Units></Display>
      <Alarm><Monitored>true</Monitored><MaH>70</MaH><CH>85</CH></Alarm>
    </Param>
  </Params>

  <Groups>
    <Group id="1">
      <Name>Status</Name><Type>poll</Type>
      <Content multipleGet="true"><Param>100</Param><Param>101</Param><Param>102</Param><Param>103</Param></Content>
    </Group>
    <Group id="2">
      <Name>Modules</Name><Type>poll</Type>
      <Content><Param>1000</Param></Content>
    </Group>
  </Groups>

  <Timers>
    <Timer id="1">
      <Name>Status</Name><Time>2000</Time>
      <Content><Group>1</Group><Group>2</Group></Content>
    </Timer>
  </Timers>
</Protocol>
