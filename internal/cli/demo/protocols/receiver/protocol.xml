<?xml version="1.0" encoding="utf-8"?>
<!-- Shows regular expressions, an exception, and short timeouts for a device that is often away. -->
<Protocol>
  <Name>Demo Receiver</Name>
  <Version>1.0.0</Version>
  <Description>A satellite receiver that speaks plain text</Description>
  <Type>http</Type>
  <Display defaultPage="Reception" pageOrder="Reception"/>

  <PortSettings>
    <TimeoutTime><DefaultValue>1500</DefaultValue></TimeoutTime>
    <Retries><DefaultValue>0</DefaultValue></Retries>
    <TimeoutTimeElement><DefaultValue>6000</DefaultValue></TimeoutTimeElement>
  </PortSettings>

  <Params>
    <Param id="10"><Name>statusReply</Name><Type>read</Type></Param>

    <Param id="100">
      <Name>lock</Name>
      <Description>Carrier</Description>
      <Type>read</Type>
      <Extract from="10" regex="(?m)^lock: (.*)$"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Reception</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Locked</Display><Value>yes</Value></Discreet>
          <Discreet><Display>Unlocked</Display><Value>no</Value></Discreet>
        </Discreets>
      </Measurement>
      <Alarm><Monitored>true</Monitored><CH>no</CH></Alarm>
    </Param>
    <Param id="101" trending="true">
      <Name>carrierToNoise</Name>
      <Description>Carrier to noise</Description>
      <Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Extract from="10" regex="(?m)^cn: (\S+) dB$"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Units>dB</Units>
        <Decimals>1</Decimals>
        <Positions><Position><Page>Reception</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Alarm><Monitored>true</Monitored><CL>6</CL><MaL>8</MaL><WaL>10</WaL></Alarm>
    </Param>
    <Param id="102" trending="true">
      <Name>signalLevel</Name>
      <Description>Signal level</Description>
      <Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Extract from="10" regex="(?m)^level: (\S+) dBm$"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Units>dBm</Units>
        <Decimals>1</Decimals>
        <Positions><Position><Page>Reception</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>

    <!-- The receiver says n/a for a service that is not scrambled. -->
    <Param id="103">
      <Name>keyAge</Name>
      <Description>Descrambling key age</Description>
      <Type>read</Type>
      <Interprete>
        <Type>double</Type>
        <Exceptions>
          <Exception id="1" value="n/a"><Display>Not scrambled</Display><Value>-1</Value></Exception>
        </Exceptions>
      </Interprete>
      <Extract from="10" regex="(?m)^key age: (.*)$"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Units>s</Units>
        <Positions><Position><Page>Reception</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="104">
      <Name>service</Name>
      <Description>Service</Description>
      <Type>read</Type>
      <Extract from="10" regex="(?m)^service: (.*)$"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Reception</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="105">
      <Name>frequency</Name>
      <Description>Frequency</Description>
      <Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Extract from="10" regex="(?m)^frequency: (\S+) MHz$"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Units>MHz</Units>
        <Positions><Position><Page>Reception</Page><Row>1</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="106">
      <Name>modulation</Name>
      <Description>Modulation</Description>
      <Type>read</Type>
      <Extract from="10" regex="(?m)^modulation: (.*)$"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Reception</Page><Row>2</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
  </Params>

  <HTTP>
    <Session id="1" name="getStatus">
      <Connection id="1">
        <Request verb="GET" url="/status.txt"/>
        <Response><Content pid="10"/></Response>
      </Connection>
    </Session>
  </HTTP>

  <Groups>
    <Group id="1"><Name>pollStatus</Name><Type>poll</Type><Content><Session>1</Session></Content></Group>
  </Groups>

  <Timers>
    <Timer id="1"><Name>fast</Name><Time>2000</Time><Content><Group>1</Group></Content></Timer>
  </Timers>
</Protocol>
