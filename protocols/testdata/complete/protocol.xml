<?xml version="1.0" encoding="utf-8"?>
<Protocol xmlns="http://www.skyline.be/protocol" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="a b">
  <Name>Émetteur</Name>
  <Version>1.0.0.1</Version>
  <Vendor>Example</Vendor>
  <SNMP includepages="true">auto</SNMP>
  <Type advanced="http:Backup;HTTP" communicationOptions="customRedirect" relativeTimers="true">HTTP</Type>
  <Display defaultPage="General" pageOrder="General;-----;Ports;Web#http://[Polling Ip]/"/>
  <PortSettings name="Main">
    <IPport><DefaultValue>8080</DefaultValue></IPport>
    <TimeoutTime><DefaultValue>1500</DefaultValue></TimeoutTime>
    <Retries><DefaultValue>0</DefaultValue></Retries>
    <TimeoutTimeElement><DefaultValue>20000</DefaultValue></TimeoutTimeElement>
    <SlowPoll><DefaultValue>3</DefaultValue></SlowPoll>
    <PingInterval><DefaultValue>60000</DefaultValue></PingInterval>
    <BusAddress><DefaultValue>bypassProxy</DefaultValue></BusAddress>
    <PortTypeUDP><Disabled>true</Disabled></PortTypeUDP>
  </PortSettings>
  <Ports><PortSettings name="backup"><IPport><DefaultValue>81</DefaultValue></IPport></PortSettings></Ports>
  <Threads><Thread connection="0"/><Thread connection="1,1001"/><Thread id="7" connection="0" name="Side"/></Threads>
  <Params>
    <Param id="1"><Name>body</Name><Type>read</Type></Param>
    <Param id="2"><Name>status</Name><Type>read</Type></Param>
    <Param id="3"><Name>session</Name><Type>read</Type></Param>
    <Param id="4"><Name>lineEnd</Name><Type>fixed</Type><Interprete><Value>0x0D0x0A</Value></Interprete></Param>
    <Param id="5"><Name>gap</Name><Type>fixed</Type><Interprete><Value> a </Value></Interprete></Param>
    <Param id="6"><Name>standby</Name><Type options="dynamic ip 1">read</Type></Param>
    <Param id="7"><Name>cloud</Name><Type>read</Type><Interprete><DefaultValue>https://Cloud.example:8443/v1</DefaultValue></Interprete></Param>
    <Param id="60" setter="TRUE"><Name>gain</Name><Type>write</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="10" save="true" trending="true">
      <Name>gain</Name><Description>Gain</Description><Type>Read</Type>
      <Information><Subtext>Of the last stage.</Subtext></Information>
      <Interprete><RawType>numeric text</RawType><Type>double</Type><DefaultValue> 3 </DefaultValue></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>dB</Units><Decimals>1</Decimals><Range><Low>-5</Low></Range>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>1</Column></Position></Positions>
      </Display>
      <Measurement><Type options="dateTime">Number</Type></Measurement>
      <Alarm><Monitored>true</Monitored><WaH>10; 12</WaH><CH>$-1</CH></Alarm>
      <Extract from="1" json="gain" rate="true"/>
    </Param>
    <Param id="100">
      <Name>ports</Name><Type>array</Type>
      <ArrayOptions index="1" options=";naming=/101,102" onDelete="104">
        <ColumnOption idx="1" pid="102" type="retrieved" options=""/>
        <ColumnOption idx="0" pid="101" type="retrieved" options=";save;disableHeaderSum"/>
        <ColumnOption idx="2" pid="103" type="custom"/>
        <ColumnOption idx="3" pid="104" type="custom"/>
      </ArrayOptions>
      <Extract from="1" json="ports" perRow="true"/>
    </Param>
    <Param id="101"><Name>label</Name><Type>read</Type><Extract json="label"/></Param>
    <Param id="102"><Name>port</Name><Type>read</Type><Extract json="slot; port" join="/"/></Param>
    <Param id="103"><Name>speed</Name><Type>read</Type></Param>
    <Param id="104"><Name>remove</Name><Type>write</Type></Param>
    <Param id="151" setter="true"><Name>label</Name><Type>write</Type></Param>
  </Params>
  <HTTP>
    <Session id="1" timeout="2000" ignoreTimeout="404, 5XX" login="2" forEach="100" nextPage="7">
      <Connection id="1">
        <Request verb="post" url="/ports/{id:102}?a={b}" resend="true">
          <Headers>
            <Header key="Accept">text/xml,
              */*</Header>
            <Header key="Authorization">Bearer {id:3}</Header>
          </Headers>
          <Data escape="json"><![CDATA[ {"label": "{id:151}"} ]]></Data>
        </Request>
        <Response statusCode="2"><Content pid="1 "/></Response>
      </Connection>
      <Connection id="2" timeout="50" ignoreTimeout="True"><Request pid="7"/></Connection>
    </Session>
    <Session id="2" keepAlive="false" loginMethod="credentials" userName="admin" password="3" logout="3">
      <Connection id="1"><Request url="http://login.example/in"/></Connection>
    </Session>
    <Session id="3"><Connection id="1"><Request url="http://{id:6}/out"/></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1" connection="1001"><Name>Poll</Name><Content><Session connection="2" next="250">1</Session></Content></Group>
    <Group id="2" threadId="7"><Type>action</Type><Content><Action>1</Action><Action>2</Action></Content></Group>
    <Group id="3" connection="1"><Type>poll trigger</Type><Content><Trigger>3</Trigger></Content></Group>
  </Groups>
  <Triggers>
    <Trigger id="1"><On id="each">group</On><Time>after</Time><Type>action</Type><Content><Id>3</Id></Content></Trigger>
    <Trigger id="2"><On id="2">group</On><Time>after</Time><Type>trigger</Type><Content><Id>3</Id></Content></Trigger>
    <Trigger id="3"><Condition>id:10 > 1</Condition><Content><Id>3</Id><Id else="true">4</Id></Content></Trigger>
    <Trigger id="4"><On>protocol</On><Time>After  Startup</Time><Content><Id>5</Id></Content></Trigger>
  </Triggers>
  <Actions>
    <Action id="1"><On id="10; 2">parameter</On><Type>increment</Type></Action>
    <Action id="2"><On>protocol</On><Type>sleep</Type></Action>
    <Action id="3"><On id="2">parameter</On><Type id="4">append</Type></Action>
    <Action id="4"><On id="2">parameter</On><Type id="5">copy</Type></Action>
    <Action id="5"><On id="1">timer</On><Type reschedule="true">restart timer</Type></Action>
  </Actions>
  <Timers>
    <Timer id="1"><Time initial="random=2:5">LOOP</Time><Interval>75</Interval><Content><Group>2</Group><Group>1</Group><Group>3</Group></Content></Timer>
  </Timers>
  <QActions>
    <QAction id="1" encoding="jscript" options="precompile">
      <Condition>id:10 != empty</Condition>
      <![CDATA[const a = 1;
const b = 2;]]></QAction>
    <QAction id="2" encoding="csharp" triggers="1;2;1" entryPoint="Parser.Read" include="lib\text.js" inputParameters="10"
      options="queued;dllName=a.dll" row="true">using System;</QAction>
  </QActions>
</Protocol>
