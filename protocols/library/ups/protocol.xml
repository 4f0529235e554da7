<?xml version="1.0" encoding="utf-8"?>
<Protocol>
  <Name>ups</Name>
  <Version>1.0.0.1</Version>
  <Description>An uninterruptible power supply, from the UPS-MIB of RFC 1628</Description>
  <Type>snmpv2</Type>
  <Display defaultPage="General" pageOrder="General;Battery;Input;Output;Bypass;Alarms"/>

  <Params>
    <Param id="1"><Name>available</Name><Type>fixed</Type><Interprete><Type>double</Type><Value>1</Value></Interprete></Param>
    <Param id="2"><Name>missing</Name><Type>fixed</Type><Interprete><Type>double</Type><Value>2</Value></Interprete></Param>
    <!-- The default makes the first reply a change, also if it has no uptime. -->
    <Param id="100">
      <Name>agentUptime</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.3.0</OID><Type>timeticks</Type></SNMP>
      <Interprete><Type>double</Type><DefaultValue>-1</DefaultValue></Interprete>
    </Param>
    <Param id="101" trending="true">
      <Name>outputSource</Name><Description>Output Source</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.4.1.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Other</Display><Value>1</Value></Discreet>
          <Discreet><Display>None</Display><Value>2</Value></Discreet>
          <Discreet><Display>Normal</Display><Value>3</Value></Discreet>
          <Discreet><Display>Bypass</Display><Value>4</Value></Discreet>
          <Discreet><Display>Battery</Display><Value>5</Value></Discreet>
          <Discreet><Display>Booster</Display><Value>6</Value></Discreet>
          <Discreet><Display>Reducer</Display><Value>7</Value></Discreet>
        </Discreets>
      </Measurement>
      <Alarm><Monitored>true</Monitored><MiH>4</MiH><MaH>5</MaH><CH>2</CH></Alarm>
    </Param>
    <Param id="102">
      <Name>alarmCount</Name><Description>Alarms</Description><Type>read</Type>
      <Information><Subtext>The UPS's own, which are on the page Alarms.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.6.1.0</OID><Type>gauge32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="103">
      <Name>testResult</Name><Description>Last Test</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.7.3.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Passed</Display><Value>1</Value></Discreet>
          <Discreet><Display>Warning</Display><Value>2</Value></Discreet>
          <Discreet><Display>Error</Display><Value>3</Value></Discreet>
          <Discreet><Display>Aborted</Display><Value>4</Value></Discreet>
          <Discreet><Display>In Progress</Display><Value>5</Value></Discreet>
          <Discreet><Display>None</Display><Value>6</Value></Discreet>
        </Discreets>
      </Measurement>
      <Alarm><Monitored>true</Monitored><WaH>2</WaH><MaH>3</MaH></Alarm>
    </Param>
    <Param id="104">
      <Name>testDetail</Name><Description>Test Detail</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.7.4.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="105">
      <Name>beeper</Name><Description>Beeper</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.9.8.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>4</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Disabled</Display><Value>1</Value></Discreet>
          <Discreet><Display>Enabled</Display><Value>2</Value></Discreet>
          <Discreet><Display>Muted</Display><Value>3</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="155" options="snmpSet">
      <Name>beeper</Name><Description>Beeper</Description><Type>write</Type>
      <Information><Subtext>Muted silences it until the next alarm.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.9.8.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>4</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Disabled</Display><Value>1</Value></Discreet>
          <Discreet><Display>Enabled</Display><Value>2</Value></Discreet>
          <Discreet><Display>Muted</Display><Value>3</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="106">
      <Name>mibState</Name><Description>UPS-MIB</Description><Type>read</Type>
      <Information><Subtext>Missing when the agent answers, but not with the UPS-MIB. Check what the community or user may read.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>5</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Available</Display><Value>1</Value></Discreet>
          <Discreet><Display>Missing</Display><Value>2</Value></Discreet>
        </Discreets>
      </Measurement>
      <Alarm><Monitored>true</Monitored><MaH>2</MaH></Alarm>
    </Param>

    <Param id="110">
      <Name>manufacturer</Name><Description>Manufacturer</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.1.1.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="111">
      <Name>model</Name><Description>Model</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.1.2.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="112">
      <Name>firmware</Name><Description>Firmware</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.1.3.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="113">
      <Name>upsName</Name><Description>Name</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.1.5.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="163" options="snmpSet">
      <Name>upsName</Name><Description>Name</Description><Type>write</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.1.5.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay><Range><Low>0</Low><High>63</High></Range>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>1</Column></Position></Positions>
      </Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="114">
      <Name>ratedPower</Name><Description>Rated Power</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.9.6.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>W</Units>
        <Positions><Position><Page>General</Page><Row>4</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>

    <Param id="200">
      <Name>batteryStatus</Name><Description>Battery Status</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.2.1.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Battery</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Unknown</Display><Value>1</Value></Discreet>
          <Discreet><Display>Normal</Display><Value>2</Value></Discreet>
          <Discreet><Display>Low</Display><Value>3</Value></Discreet>
          <Discreet><Display>Depleted</Display><Value>4</Value></Discreet>
        </Discreets>
      </Measurement>
      <Alarm><Monitored>true</Monitored><WaH>1</WaH><CH>3;4</CH></Alarm>
    </Param>
    <Param id="201" trending="true">
      <Name>charge</Name><Description>Charge</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.2.4.0</OID><Type>integer</Type></SNMP>
      <Interprete>
        <Type>double</Type>
        <Exceptions><Exception id="1" value="-1"><Display>Unknown</Display><Value>-1</Value></Exception></Exceptions>
      </Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>%</Units><Range><Low>0</Low><High>100</High></Range>
        <Positions><Position><Page>Battery</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Alarm><Monitored>true</Monitored><WaL>50</WaL><MaL>20</MaL></Alarm>
    </Param>
    <Param id="202" trending="true">
      <Name>runtime</Name><Description>Runtime Left</Description><Type>read</Type>
      <Information><Subtext>How long the battery would carry the present load. Many UPSs say 0 while they are on mains.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.2.3.0</OID><Type>integer</Type></SNMP>
      <Interprete>
        <Type>double</Type>
        <Exceptions><Exception id="1" value="-1"><Display>Unknown</Display><Value>-1</Value></Exception></Exceptions>
      </Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>min</Units>
        <Positions><Position><Page>Battery</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="203">
      <Name>timeOnBattery</Name><Description>Time on Battery</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.2.2.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>s</Units>
        <Positions><Position><Page>Battery</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="204" trending="true">
      <Name>batteryVoltage</Name><Description>Battery Voltage</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.2.5.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:10</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>V</Units><Decimals>1</Decimals>
        <Positions><Position><Page>Battery</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="205" trending="true">
      <Name>batteryCurrent</Name><Description>Battery Current</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.2.6.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:10</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>A</Units><Decimals>1</Decimals>
        <Positions><Position><Page>Battery</Page><Row>1</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="206" trending="true">
      <Name>batteryTemperature</Name><Description>Battery Temperature</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.2.7.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>°C</Units>
        <Positions><Position><Page>Battery</Page><Row>2</Row><Column>1</Column></Position></Positions>
      </Display>
      <Alarm><Monitored>true</Monitored><WaH>40</WaH><MaH>50</MaH></Alarm>
    </Param>

    <Param id="300" trending="true">
      <Name>inputFailures</Name><Description>Input Failures</Description><Type>read</Type>
      <Information><Subtext>How often the input has left its tolerance.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.3.1.0</OID><Type>counter32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Input</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="301" trending="true">
      <Name>outputFrequency</Name><Description>Output Frequency</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.4.2.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:10</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>Hz</Units><Decimals>1</Decimals>
        <Positions><Position><Page>Output</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="302">
      <Name>bypassFrequency</Name><Description>Bypass Frequency</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.5.1.0</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:10</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>Hz</Units><Decimals>1</Decimals>
        <Positions><Position><Page>Bypass</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>

    <!-- Each of the UPS-MIB's traps makes the element poll at once. The alarms come from that poll, so a lost trap only delays
         them. -->
    <Param id="400">
      <Name>trap</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><TrapOID type="wildcard" setBindings="allBindingInfo">1.3.6.1.2.1.33.2.*</TrapOID></SNMP>
    </Param>

    <Param id="1000">
      <Name>inputs</Name><Description>Input Lines</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="1001" type="snmp"/>
        <ColumnOption idx="1" pid="1002" type="snmp"/>
        <ColumnOption idx="2" pid="1003" type="snmp"/>
        <ColumnOption idx="3" pid="1004" type="snmp"/>
        <ColumnOption idx="4" pid="1005" type="snmp"/>
      </ArrayOptions>
      <SNMP><Enabled>true</Enabled><OID type="complete" options="instance;multipleGetBulk">1.3.6.1.2.1.33.1.3.3</OID></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Input</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="1001">
      <Name>inputLine</Name><Description>Line</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1002" trending="true">
      <Name>inputVoltage</Name><Description>Input Voltage</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.3.3.1.3</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>V</Units></Display>
    </Param>
    <Param id="1003" trending="true">
      <Name>inputFrequency</Name><Description>Input Frequency</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.3.3.1.2</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:10</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>Hz</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="1004">
      <Name>inputCurrent</Name><Description>Input Current</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.3.3.1.4</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:10</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>A</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="1005">
      <Name>inputPower</Name><Description>Input Power</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.3.3.1.5</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>W</Units></Display>
    </Param>

    <Param id="2000">
      <Name>outputs</Name><Description>Output Lines</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="2001" type="snmp"/>
        <ColumnOption idx="1" pid="2002" type="snmp"/>
        <ColumnOption idx="2" pid="2003" type="snmp"/>
        <ColumnOption idx="3" pid="2004" type="snmp"/>
        <ColumnOption idx="4" pid="2005" type="snmp"/>
      </ArrayOptions>
      <SNMP><Enabled>true</Enabled><OID type="complete" options="instance;multipleGetBulk">1.3.6.1.2.1.33.1.4.4</OID></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Output</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="2001">
      <Name>outputLine</Name><Description>Line</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2002" trending="true">
      <Name>outputVoltage</Name><Description>Output Voltage</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.4.4.1.2</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>V</Units></Display>
    </Param>
    <Param id="2003" trending="true">
      <Name>outputCurrent</Name><Description>Output Current</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.4.4.1.3</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:10</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>A</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="2004" trending="true">
      <Name>outputPower</Name><Description>Output Power</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.4.4.1.4</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>W</Units></Display>
    </Param>
    <Param id="2005" trending="true">
      <Name>outputLoad</Name><Description>Load</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.4.4.1.5</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>%</Units></Display>
      <Alarm><Monitored>true</Monitored><WaH>80</WaH><MaH>95</MaH><CH>105</CH></Alarm>
    </Param>

    <Param id="3000">
      <Name>bypasses</Name><Description>Bypass Lines</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="3001" type="snmp"/>
        <ColumnOption idx="1" pid="3002" type="snmp"/>
        <ColumnOption idx="2" pid="3003" type="snmp"/>
        <ColumnOption idx="3" pid="3004" type="snmp"/>
      </ArrayOptions>
      <SNMP><Enabled>true</Enabled><OID type="complete" options="instance;multipleGetBulk">1.3.6.1.2.1.33.1.5.3</OID></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Bypass</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="3001">
      <Name>bypassLine</Name><Description>Line</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3002">
      <Name>bypassVoltage</Name><Description>Bypass Voltage</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.5.3.1.2</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>V</Units></Display>
    </Param>
    <Param id="3003">
      <Name>bypassCurrent</Name><Description>Bypass Current</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.5.3.1.3</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:10</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>A</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="3004">
      <Name>bypassPower</Name><Description>Bypass Power</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.5.3.1.4</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>W</Units></Display>
    </Param>

    <Param id="4000">
      <Name>upsAlarms</Name><Description>Alarms</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="4001" type="snmp"/>
        <ColumnOption idx="1" pid="4002" type="snmp"/>
      </ArrayOptions>
      <SNMP><Enabled>true</Enabled><OID type="complete" options="instance;multipleGetBulk">1.3.6.1.2.1.33.1.6.2</OID></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Alarms</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="4001">
      <Name>upsAlarmId</Name><Description>ID</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4002">
      <Name>upsAlarm</Name><Description>Alarm</Description><Type>read</Type>
      <Information><Subtext>A vendor's own alarm shows as its OID.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.33.1.6.2.1.2</OID><Type>objectid</Type></SNMP>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Battery Needs Replacing</Display><Value>1.3.6.1.2.1.33.1.6.3.1</Value></Discreet>
          <Discreet><Display>On Battery</Display><Value>1.3.6.1.2.1.33.1.6.3.2</Value></Discreet>
          <Discreet><Display>Battery Low</Display><Value>1.3.6.1.2.1.33.1.6.3.3</Value></Discreet>
          <Discreet><Display>Battery Depleted</Display><Value>1.3.6.1.2.1.33.1.6.3.4</Value></Discreet>
          <Discreet><Display>Temperature Out of Tolerance</Display><Value>1.3.6.1.2.1.33.1.6.3.5</Value></Discreet>
          <Discreet><Display>Input Out of Tolerance</Display><Value>1.3.6.1.2.1.33.1.6.3.6</Value></Discreet>
          <Discreet><Display>Output Out of Tolerance</Display><Value>1.3.6.1.2.1.33.1.6.3.7</Value></Discreet>
          <Discreet><Display>Overload</Display><Value>1.3.6.1.2.1.33.1.6.3.8</Value></Discreet>
          <Discreet><Display>On Bypass</Display><Value>1.3.6.1.2.1.33.1.6.3.9</Value></Discreet>
          <Discreet><Display>Bypass Out of Tolerance</Display><Value>1.3.6.1.2.1.33.1.6.3.10</Value></Discreet>
          <Discreet><Display>Output Off as Requested</Display><Value>1.3.6.1.2.1.33.1.6.3.11</Value></Discreet>
          <Discreet><Display>UPS Off as Requested</Display><Value>1.3.6.1.2.1.33.1.6.3.12</Value></Discreet>
          <Discreet><Display>Charger Failed</Display><Value>1.3.6.1.2.1.33.1.6.3.13</Value></Discreet>
          <Discreet><Display>Output Off</Display><Value>1.3.6.1.2.1.33.1.6.3.14</Value></Discreet>
          <Discreet><Display>UPS Off</Display><Value>1.3.6.1.2.1.33.1.6.3.15</Value></Discreet>
          <Discreet><Display>Fan Failed</Display><Value>1.3.6.1.2.1.33.1.6.3.16</Value></Discreet>
          <Discreet><Display>Fuse Failed</Display><Value>1.3.6.1.2.1.33.1.6.3.17</Value></Discreet>
          <Discreet><Display>General Fault</Display><Value>1.3.6.1.2.1.33.1.6.3.18</Value></Discreet>
          <Discreet><Display>Test Failed</Display><Value>1.3.6.1.2.1.33.1.6.3.19</Value></Discreet>
          <Discreet><Display>Agent Lost Contact with the UPS</Display><Value>1.3.6.1.2.1.33.1.6.3.20</Value></Discreet>
          <Discreet><Display>Awaiting Power</Display><Value>1.3.6.1.2.1.33.1.6.3.21</Value></Discreet>
          <Discreet><Display>Shutdown Pending</Display><Value>1.3.6.1.2.1.33.1.6.3.22</Value></Discreet>
          <Discreet><Display>Shutdown Imminent</Display><Value>1.3.6.1.2.1.33.1.6.3.23</Value></Discreet>
          <Discreet><Display>Test in Progress</Display><Value>1.3.6.1.2.1.33.1.6.3.24</Value></Discreet>
        </Discreets>
      </Measurement>
      <Alarm>
        <Monitored>true</Monitored><WaH>*</WaH>
        <MaH>1.3.6.1.2.1.33.1.6.3.1;1.3.6.1.2.1.33.1.6.3.5;1.3.6.1.2.1.33.1.6.3.7;1.3.6.1.2.1.33.1.6.3.13;1.3.6.1.2.1.33.1.6.3.16;1.3.6.1.2.1.33.1.6.3.17;1.3.6.1.2.1.33.1.6.3.18;1.3.6.1.2.1.33.1.6.3.20;1.3.6.1.2.1.33.1.6.3.22</MaH>
        <CH>1.3.6.1.2.1.33.1.6.3.8;1.3.6.1.2.1.33.1.6.3.14;1.3.6.1.2.1.33.1.6.3.15;1.3.6.1.2.1.33.1.6.3.23</CH>
      </Alarm>
    </Param>
  </Params>

  <Groups>
    <Group id="1">
      <Name>Status</Name><Type>poll</Type>
      <Content multipleGet="true">
        <Param>100</Param><Param>101</Param><Param>102</Param><Param>103</Param><Param>104</Param><Param>105</Param>
        <Param>200</Param><Param>201</Param><Param>202</Param><Param>203</Param><Param>204</Param><Param>205</Param>
        <Param>206</Param><Param>300</Param><Param>301</Param><Param>302</Param>
      </Content>
    </Group>
    <Group id="2">
      <Name>Lines and alarms</Name><Type>poll</Type>
      <Content><Param>4000</Param><Param>1000</Param><Param>2000</Param><Param>3000</Param></Content>
    </Group>
    <Group id="3">
      <Name>Identity</Name><Type>poll</Type>
      <Content multipleGet="true"><Param>110</Param><Param>111</Param><Param>112</Param><Param>113</Param><Param>114</Param></Content>
    </Group>
  </Groups>

  <Timers>
    <Timer id="1">
      <Name>Status</Name><Time>10000</Time>
      <Content><Group>1</Group><Group>2</Group></Content>
    </Timer>
    <Timer id="2">
      <Name>Identity</Name><Time>300000</Time>
      <Content><Group>3</Group></Content>
    </Timer>
  </Timers>

  <Triggers>
    <Trigger id="1">
      <Name>Poll after a trap</Name><On id="400">parameter</On><Time>change</Time><Type>action</Type><Content><Id>1</Id></Content>
    </Trigger>
    <!-- An agent that hides the MIB gives no errors, only empty values. -->
    <Trigger id="2"><On id="100">parameter</On><Time>change</Time><Type>trigger</Type><Content><Id>4</Id></Content></Trigger>
    <Trigger id="3"><On id="101">parameter</On><Time>change</Time><Type>trigger</Type><Content><Id>4</Id></Content></Trigger>
    <Trigger id="4">
      <Name>Check the MIB</Name><Condition>id:101 == empty AND id:200 == empty</Condition>
      <Type>action</Type><Content><Id>2</Id><Id else="true">3</Id></Content>
    </Trigger>
  </Triggers>

  <Actions>
    <Action id="1"><On id="1;2">group</On><Type>execute one</Type></Action>
    <Action id="2"><On id="106">parameter</On><Type id="2">copy</Type></Action>
    <Action id="3"><On id="106">parameter</On><Type id="1">copy</Type></Action>
  </Actions>
</Protocol>
