<?xml version="1.0" encoding="utf-8"?>
<Protocol>
  <Name>snmp-device</Name>
  <Version>1.0.0.1</Version>
  <Description>Any SNMP agent's system group and interfaces</Description>
  <Type>snmpv2</Type>
  <Display defaultPage="General" pageOrder="General;Interfaces"/>

  <Params>
    <Param id="100">
      <Name>uptime</Name><Description>Uptime</Description><Type>read</Type>
      <Information><Subtext>Since the agent started. It returns to 0 after 497 days.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.3.0</OID><Type>timeticks</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:100</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type options="time">number</Type></Measurement>
    </Param>
    <Param id="101">
      <Name>systemName</Name><Description>Name</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.5.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="151" options="snmpSet">
      <Name>systemName</Name><Description>Name</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.5.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay><Range><Low>0</Low><High>255</High></Range>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="102">
      <Name>location</Name><Description>Location</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.6.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="152" options="snmpSet">
      <Name>location</Name><Description>Location</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.6.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay><Range><Low>0</Low><High>255</High></Range>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="103">
      <Name>contact</Name><Description>Contact</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.4.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="153" options="snmpSet">
      <Name>contact</Name><Description>Contact</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.4.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay><Range><Low>0</Low><High>255</High></Range>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="104">
      <Name>systemDescription</Name><Description>Description</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.1.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="105">
      <Name>objectId</Name><Description>Object ID</Description><Type>read</Type>
      <Information><Subtext>The vendor's number for this kind of device.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.2.0</OID><Type>objectid</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="106">
      <Name>interfaceCount</Name><Description>Interfaces</Description><Type>read</Type>
      <Information><Subtext>0 when the agent answers, but not with the IF-MIB. Check what the community or user may read.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>1</Column></Position></Positions>
      </Display>
      <Alarm><Monitored>true</Monitored><WaL>0</WaL></Alarm>
    </Param>

    <!-- linkDown and linkUp. QAction 3 applies them to the table. -->
    <Param id="200">
      <Name>linkDownTrap</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><TrapOID type="complete" setBindings="allBindingInfo">1.3.6.1.6.3.1.1.5.3</TrapOID></SNMP>
    </Param>
    <Param id="201">
      <Name>linkUpTrap</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><TrapOID type="complete" setBindings="allBindingInfo">1.3.6.1.6.3.1.1.5.4</TrapOID></SNMP>
    </Param>

    <!-- ifTable and ifXTable, side by side. QAction 1 fills the retrieved columns. SNMPv1 and some old agents have no ifXTable,
         or none of its 64-bit counters. -->
    <Param id="1000">
      <Name>interfaces</Name><Description>Interfaces</Description><Type>array</Type>
      <ArrayOptions index="0">
        <NamingFormat>,1002</NamingFormat>
        <ColumnOption idx="0" pid="1001" type="snmp"/>
        <ColumnOption idx="1" pid="1002" type="retrieved"/>
        <ColumnOption idx="2" pid="1003" type="snmp"/>
        <ColumnOption idx="3" pid="1004" type="retrieved" options=";save"/>
        <ColumnOption idx="4" pid="1005" type="snmp"/>
        <ColumnOption idx="5" pid="1006" type="snmp"/>
        <ColumnOption idx="6" pid="1007" type="retrieved"/>
        <ColumnOption idx="7" pid="1008" type="retrieved"/>
        <ColumnOption idx="8" pid="1009" type="retrieved"/>
        <ColumnOption idx="9" pid="1010" type="retrieved"/>
        <ColumnOption idx="10" pid="1011" type="snmp"/>
        <ColumnOption idx="11" pid="1012" type="snmp"/>
        <ColumnOption idx="12" pid="1013" type="snmp"/>
        <ColumnOption idx="13" pid="1014" type="snmp"/>
        <ColumnOption idx="14" pid="1015" type="snmp"/>
        <ColumnOption idx="15" pid="1016" type="snmp"/>
        <ColumnOption idx="16" pid="1017" type="snmp"/>
        <ColumnOption idx="17" pid="1018" type="snmp"/>
        <ColumnOption idx="18" pid="1019" type="snmp"/>
        <ColumnOption idx="19" pid="1030" type="snmp"/>
        <ColumnOption idx="20" pid="1031" type="snmp"/>
        <ColumnOption idx="21" pid="1032" type="snmp"/>
        <ColumnOption idx="22" pid="1033" type="snmp"/>
        <ColumnOption idx="23" pid="1034" type="snmp"/>
        <ColumnOption idx="24" pid="1035" type="snmp"/>
        <ColumnOption idx="25" pid="1036" type="snmp"/>
        <ColumnOption idx="26" pid="1037" type="snmp"/>
        <ColumnOption idx="27" pid="1038" type="snmp"/>
        <ColumnOption idx="28" pid="1054" type="retrieved"/>
      </ArrayOptions>
      <SNMP><Enabled>true</Enabled><OID type="complete" options="instance;multipleGetBulk">1.3.6.1.2.1.2.2</OID></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Interfaces</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="1001">
      <Name>interfaceIndex</Name><Description>Index</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1002">
      <Name>interfaceName</Name><Description>Name</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1003">
      <Name>alias</Name><Description>Alias</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.31.1.1.1.18</OID><Type>octetstring</Type></SNMP>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1053" snmpSetAndGet="true">
      <Name>alias</Name><Description>Alias</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.31.1.1.1.18</OID><Type>octetstring</Type></SNMP>
      <Display><RTDisplay>true</RTDisplay><Range><Low>0</Low><High>64</High></Range></Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="1004" trending="true">
      <Name>linkState</Name><Description>Link</Description><Type>read</Type>
      <Information><Subtext>Down is a link that has been up, and is not disabled. One that has never been seen up is Unused, and raises no alarm.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Up</Display><Value>1</Value></Discreet>
          <Discreet><Display>Down</Display><Value>2</Value></Discreet>
          <Discreet><Display>Unused</Display><Value>3</Value></Discreet>
          <Discreet><Display>Disabled</Display><Value>4</Value></Discreet>
          <Discreet><Display>Dormant</Display><Value>5</Value></Discreet>
        </Discreets>
      </Measurement>
      <Alarm><Monitored>true</Monitored><MaH>2</MaH></Alarm>
    </Param>
    <Param id="1054">
      <Name>linkForget</Name><Description>Forget</Description><Type>write</Type>
      <Information><Subtext>For a link that is not meant to come back.</Subtext></Information>
      <Message>This ends the link's alarm, until it has been up again. Continue?</Message>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>button</Type>
        <Discreets>
          <Discreet><Display>Forget</Display><Value>1</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="1005">
      <Name>adminState</Name><Description>Admin State</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.7</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Up</Display><Value>1</Value></Discreet>
          <Discreet><Display>Down</Display><Value>2</Value></Discreet>
          <Discreet><Display>Testing</Display><Value>3</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="1055" snmpSetAndGet="true">
      <Name>adminState</Name><Description>Admin State</Description><Type>write</Type>
      <Message>Down stops all traffic on this interface, also Pollux's own. Continue?</Message>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.7</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Up</Display><Value>1</Value></Discreet>
          <Discreet><Display>Down</Display><Value>2</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="1006">
      <Name>operState</Name><Description>Operational State</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.8</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Up</Display><Value>1</Value></Discreet>
          <Discreet><Display>Down</Display><Value>2</Value></Discreet>
          <Discreet><Display>Testing</Display><Value>3</Value></Discreet>
          <Discreet><Display>Unknown</Display><Value>4</Value></Discreet>
          <Discreet><Display>Dormant</Display><Value>5</Value></Discreet>
          <Discreet><Display>Not Present</Display><Value>6</Value></Discreet>
          <Discreet><Display>Lower Layer Down</Display><Value>7</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="1007">
      <Name>speed</Name><Description>Speed</Description><Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>Mbit/s</Units></Display>
    </Param>
    <Param id="1008" trending="true">
      <Name>inBitRate</Name><Description>In</Description><Type>read</Type>
      <Information><Subtext>Empty on a link above 1 Gbit/s that has only 32-bit counters, which could wrap unnoticed.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>Mbit/s</Units><Decimals>3</Decimals></Display>
    </Param>
    <Param id="1009" trending="true">
      <Name>outBitRate</Name><Description>Out</Description><Type>read</Type>
      <Information><Subtext>Empty on a link above 1 Gbit/s that has only 32-bit counters, which could wrap unnoticed.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>Mbit/s</Units><Decimals>3</Decimals></Display>
    </Param>
    <Param id="1010">
      <Name>utilization</Name><Description>Utilization</Description><Type>read</Type>
      <Information><Subtext>The busier direction, as a share of the speed.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>%</Units><Decimals>1</Decimals></Display>
      <Alarm><Monitored>true</Monitored><WaH>90</WaH></Alarm>
    </Param>
    <Param id="1011" trending="true">
      <Name>inErrorRate</Name><Description>Errors In</Description><Type>read</Type>
      <SNMP rate="true"><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.14</OID><Type>counter32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>2</Decimals></Display>
      <Alarm><Monitored>true</Monitored><WaH>1</WaH><MaH>100</MaH></Alarm>
    </Param>
    <Param id="1012" trending="true">
      <Name>outErrorRate</Name><Description>Errors Out</Description><Type>read</Type>
      <SNMP rate="true"><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.20</OID><Type>counter32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>2</Decimals></Display>
      <Alarm><Monitored>true</Monitored><WaH>1</WaH><MaH>100</MaH></Alarm>
    </Param>
    <Param id="1013" trending="true">
      <Name>inDiscardRate</Name><Description>Discards In</Description><Type>read</Type>
      <SNMP rate="true"><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.13</OID><Type>counter32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>2</Decimals></Display>
    </Param>
    <Param id="1014" trending="true">
      <Name>outDiscardRate</Name><Description>Discards Out</Description><Type>read</Type>
      <SNMP rate="true"><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.19</OID><Type>counter32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>2</Decimals></Display>
    </Param>
    <Param id="1015">
      <Name>inErrors</Name><Description>Total Errors In</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.14</OID><Type>counter32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1016">
      <Name>outErrors</Name><Description>Total Errors Out</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.20</OID><Type>counter32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1017">
      <Name>interfaceDescription</Name><Description>Description</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.2</OID><Type>octetstring</Type></SNMP>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1018">
      <Name>macAddress</Name><Description>MAC Address</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.6</OID><Type>octetstringhex</Type></SNMP>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1019">
      <Name>mtu</Name><Description>MTU</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.4</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>B</Units></Display>
    </Param>

    <!-- What QAction 1 chooses from. -->
    <Param id="1030">
      <Name>ifName</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.31.1.1.1.1</OID><Type>octetstring</Type></SNMP>
    </Param>
    <Param id="1031">
      <Name>ifSpeed</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.5</OID><Type>gauge32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
    </Param>
    <Param id="1032">
      <Name>ifHighSpeed</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.31.1.1.1.15</OID><Type>gauge32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
    </Param>
    <Param id="1033">
      <Name>inOctets64</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.31.1.1.1.6</OID><Type>counter64</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
    </Param>
    <Param id="1034">
      <Name>outOctets64</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.31.1.1.1.10</OID><Type>counter64</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
    </Param>
    <Param id="1035">
      <Name>inOctetRate64</Name><Type>read</Type>
      <SNMP rate="true"><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.31.1.1.1.6</OID><Type>counter64</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
    </Param>
    <Param id="1036">
      <Name>outOctetRate64</Name><Type>read</Type>
      <SNMP rate="true"><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.31.1.1.1.10</OID><Type>counter64</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
    </Param>
    <Param id="1037">
      <Name>inOctetRate32</Name><Type>read</Type>
      <SNMP rate="true"><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.10</OID><Type>counter32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
    </Param>
    <Param id="1038">
      <Name>outOctetRate32</Name><Type>read</Type>
      <SNMP rate="true"><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.2.2.1.16</OID><Type>counter32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
    </Param>
  </Params>

  <Groups>
    <Group id="1">
      <Name>Interfaces</Name><Type>poll</Type>
      <Content><Param>1000</Param></Content>
    </Group>
    <Group id="2">
      <Name>Uptime</Name><Type>poll</Type>
      <Content multipleGet="true"><Param>100</Param></Content>
    </Group>
    <Group id="3">
      <Name>System</Name><Type>poll</Type>
      <Content multipleGet="true"><Param>101</Param><Param>102</Param><Param>103</Param><Param>104</Param><Param>105</Param></Content>
    </Group>
  </Groups>

  <Timers>
    <!-- In 15 s, a full gigabit link uses less than half the range of a 32-bit counter. -->
    <Timer id="1">
      <Name>Interfaces</Name><Time>15000</Time>
      <Content><Group>1</Group><Group>2</Group></Content>
    </Timer>
    <Timer id="2">
      <Name>System</Name><Time>300000</Time>
      <Content><Group>3</Group></Content>
    </Timer>
  </Timers>

  <Triggers>
    <Trigger id="1"><On id="1">group</On><Time>after</Time><Type>action</Type><Content><Id>1</Id></Content></Trigger>
  </Triggers>

  <Actions>
    <Action id="1"><On id="1001">parameter</On><Type options="type:count;return:106">aggregate</Type></Action>
  </Actions>

  <QActions>
    <!-- Its own write to the table runs it once more. That run finds nothing to change, and ends. -->
    <QAction id="1" name="Calculate interfaces" encoding="javascript" triggers="1000"><![CDATA[
      const UP = 1, DOWN = 2, UNUSED = 3, DISABLED = 4, DORMANT = 5;
      const column = (name) => protocol.getColumn(name);
      const [keys, ifNames, descriptions, adminStates, operStates, ifSpeeds, ifHighSpeeds] =
        ["interfaceIndex", "ifName", "interfaceDescription", "adminState", "operState", "ifSpeed", "ifHighSpeed"].map(column);
      const [inTotals, inRates64, inRates32] = ["inOctets64", "inOctetRate64", "inOctetRate32"].map(column);
      const [outTotals, outRates64, outRates32] = ["outOctets64", "outOctetRate64", "outOctetRate32"].map(column);
      const [oldNames, oldStates, oldSpeeds, oldIn, oldOut] = ["interfaceName", "linkState", "speed", "inBitRate", "outBitRate"].map(column);

      function stateOf(adminState, operState, before) {
        if (adminState === 2) return DISABLED;
        if (operState === null) return before;
        if (operState === 1) return UP;
        if (operState === 5) return DORMANT;
        return before === UP || before === DOWN ? DOWN : UNUSED;
      }

      // ifSpeed is exact, but ends at 4.29 Gbit/s. Some agents let it wrap there, and some repeat it as ifHighSpeed.
      function speedOf(ifSpeed, ifHighSpeed) {
        if ((ifHighSpeed > 4294 && ifHighSpeed !== ifSpeed) || !ifSpeed || ifSpeed === 4294967295) return ifHighSpeed || null;
        return ifSpeed / 1e6;
      }

      // Some agents have 64-bit counters that stay at 0 on slow interfaces.
      function bitRate(total64, rate64, rate32, fast) {
        const octets = total64 || (total64 === 0 && fast) ? rate64 : fast ? null : rate32;
        return octets === null ? null : octets * 8 / 1e6;
      }

      const changed = [];
      for (let i = 0; i < keys.length; i++) {
        const interfaceName = ifNames[i] || descriptions[i] || keys[i];
        const linkState = stateOf(adminStates[i], operStates[i], oldStates[i]);
        const speed = speedOf(ifSpeeds[i], ifHighSpeeds[i]);
        const fast = speed > 1000 || ifSpeeds[i] === 4294967295;
        const inBitRate = bitRate(inTotals[i], inRates64[i], inRates32[i], fast);
        const outBitRate = bitRate(outTotals[i], outRates64[i], outRates32[i], fast);
        if (interfaceName === oldNames[i] && linkState === oldStates[i] && speed === oldSpeeds[i] && inBitRate === oldIn[i] && outBitRate === oldOut[i]) continue;
        const utilization = speed && inBitRate !== null && outBitRate !== null ? 100 * Math.max(inBitRate, outBitRate) / speed : null;
        changed.push({ interfaceIndex: keys[i], interfaceName, linkState, speed, inBitRate, outBitRate, utilization });
      }
      if (changed.length > 0) protocol.fillArrayNoDelete("interfaces", changed);
    ]]></QAction>

    <QAction id="2" name="Forget a link" encoding="javascript" triggers="1054" row="true"><![CDATA[
      if (protocol.getParameter("linkState") === 2) protocol.setParameter("linkState", 3);
    ]]></QAction>

    <!-- A trap changes the state at once, and the next poll confirms it. So a link has one alarm, which also clears when
         its linkUp is lost. -->
    <QAction id="3" name="Apply a link trap" encoding="javascript" triggers="200;201"><![CDATA[
      const trigger = protocol.getTriggerParameter();
      const { bindings } = JSON.parse(protocol.getParameter(trigger));
      const ENTRY = "1.3.6.1.2.1.2.2.1.";
      const column = (number) => bindings.find(({ oid }) => `${oid}.`.startsWith(`${ENTRY}${number}.`))?.value;
      const key = String(column(1) ?? bindings.find(({ oid }) => oid.startsWith(ENTRY))?.oid.split(".").pop());
      if (!protocol.exists("interfaces", key)) {
        protocol.log(`the trap is about an interface that the last poll did not have: ${key}`);
      } else if (trigger === 201) {
        protocol.setRow("interfaces", key, { adminState: 1, operState: column(8) ?? 1 });
      } else {
        // The ifOperStatus in a linkDown may be the state that the link has left.
        protocol.setRow("interfaces", key, { adminState: column(7), operState: 2 });
      }
    ]]></QAction>
  </QActions>
</Protocol>
