<?xml version="1.0" encoding="utf-8"?>
<!-- Shows Extract in place of a script, a table with display keys and writable cells, and rates. -->
<Protocol>
  <Name>Demo PDU</Name>
  <Version>1.0.0</Version>
  <Description>A rack power distribution unit that speaks JSON</Description>
  <Type>http</Type>
  <Display defaultPage="Outlets" pageOrder="Outlets;System"/>

  <Params>
    <Param id="10"><Name>statusReply</Name><Type>read</Type></Param>

    <!-- The inlet. -->
    <Param id="100" trending="true">
      <Name>power</Name>
      <Description>Power</Description>
      <Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Extract from="10" json="inlet.power"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Units>W</Units>
        <Decimals>0</Decimals>
        <Positions><Position><Page>Outlets</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="101" trending="true">
      <Name>current</Name>
      <Description>Current</Description>
      <Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Extract from="10" json="inlet.current"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Units>A</Units>
        <Decimals>2</Decimals>
        <Positions><Position><Page>Outlets</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Alarm><Monitored>true</Monitored><WaH>26</WaH><CH>32</CH></Alarm>
    </Param>
    <Param id="102" trending="true">
      <Name>voltage</Name>
      <Description>Voltage</Description>
      <Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Extract from="10" json="inlet.voltage"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Units>V</Units>
        <Decimals>1</Decimals>
        <Positions><Position><Page>Outlets</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
      <Alarm><Monitored>true</Monitored><CL>200</CL><WaL>215</WaL><WaH>245</WaH><CH>255</CH></Alarm>
    </Param>
    <Param id="103">
      <Name>energy</Name>
      <Description>Energy</Description>
      <Type>read</Type>
      <Interprete>
        <Type>double</Type>
        <Sequence>div:1000</Sequence>
      </Interprete>
      <Extract from="10" json="inlet.wattHours"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Units>kWh</Units>
        <Decimals>2</Decimals>
        <Positions><Position><Page>Outlets</Page><Row>1</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>

    <!-- The unit itself. A serial number is text, so it keeps its zeros. -->
    <Param id="200">
      <Name>model</Name>
      <Description>Model</Description>
      <Type>read</Type>
      <Extract from="10" json="model"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>System</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="201">
      <Name>serial</Name>
      <Description>Serial number</Description>
      <Type>read</Type>
      <Extract from="10" json="serial"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>System</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="202">
      <Name>firmware</Name>
      <Description>Firmware</Description>
      <Type>read</Type>
      <Extract from="10" json="firmware"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>System</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>

    <!-- A 64-bit counter keeps every digit. With rate, the same field gives its change per second. -->
    <Param id="203">
      <Name>received</Name>
      <Description>Received</Description>
      <Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Extract from="10" json="network.receivedBytes"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Units>B</Units>
        <Positions><Position><Page>System</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="204" trending="true">
      <Name>receiveRate</Name>
      <Description>Receive rate</Description>
      <Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Extract from="10" json="network.receivedBytes" rate="true"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Units>B/s</Units>
        <Decimals>0</Decimals>
        <Positions><Position><Page>System</Page><Row>1</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>

    <!-- The table's path selects the rows, and each column's path starts at its row. -->
    <Param id="1000">
      <Name>outlets</Name>
      <Description>Outlets</Description>
      <Type>array</Type>
      <ArrayOptions index="0">
        <NamingFormat>,1001,: ,1002</NamingFormat>
        <ColumnOption idx="0" pid="1001"/>
        <ColumnOption idx="1" pid="1002"/>
        <ColumnOption idx="2" pid="1003"/>
        <ColumnOption idx="3" pid="1004"/>
        <ColumnOption idx="4" pid="1005"/>
      </ArrayOptions>
      <Extract from="10" json="outlets"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Outlets</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="1001">
      <Name>outletId</Name>
      <Description>Outlet</Description>
      <Type>read</Type>
      <Extract json="id"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1002">
      <Name>outletName</Name>
      <Description>Name</Description>
      <Type>read</Type>
      <Extract json="name"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1003">
      <Name>outletState</Name>
      <Description>State</Description>
      <Type>read</Type>
      <Extract json="state"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Off</Display><Value>off</Value></Discreet>
          <Discreet><Display>On</Display><Value>on</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="1004" trending="true">
      <Name>outletLoad</Name>
      <Description>Load</Description>
      <Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Extract json="current"/>
      <Display><RTDisplay>true</RTDisplay><Units>A</Units><Decimals>2</Decimals></Display>
      <Alarm><Monitored>true</Monitored><WaH>6</WaH><MaH>8</MaH><CH>10</CH></Alarm>
    </Param>
    <Param id="1005">
      <Name>outletPower</Name>
      <Description>Power</Description>
      <Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Extract json="power"/>
      <Display><RTDisplay>true</RTDisplay><Units>W</Units><Decimals>0</Decimals></Display>
    </Param>

    <!-- A write parameter with the name of a column makes its cells writable. -->
    <Param id="1052">
      <Name>outletName</Name>
      <Description>Name</Description>
      <Type>write</Type>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Range><Low>1</Low><High>64</High></Range>
      </Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>
    <Param id="1053">
      <Name>outletState</Name>
      <Description>State</Description>
      <Type>write</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>togglebutton</Type>
        <Discreets>
          <Discreet><Display>Off</Display><Value>off</Value></Discreet>
          <Discreet><Display>On</Display><Value>on</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
  </Params>

  <HTTP>
    <Session id="1" name="getStatus">
      <Connection id="1">
        <Request verb="GET" url="/api/status"/>
        <Response><Content pid="10"/></Response>
      </Connection>
    </Session>
    <!-- After a set on a cell, {id:1001} is the key of that cell's row. -->
    <Session id="2" name="patchName">
      <Connection id="1">
        <Request verb="PATCH" url="/api/outlets/{id:1001}">
          <Headers><Header key="Content-Type">application/json</Header></Headers>
          <Data escape="json">{"name": "{id:1052}"}</Data>
        </Request>
      </Connection>
    </Session>
    <Session id="3" name="patchState">
      <Connection id="1">
        <Request verb="PATCH" url="/api/outlets/{id:1001}">
          <Headers><Header key="Content-Type">application/json</Header></Headers>
          <Data escape="json">{"state": "{id:1053}"}</Data>
        </Request>
      </Connection>
    </Session>
  </HTTP>

  <Groups>
    <Group id="1"><Name>pollStatus</Name><Type>poll</Type><Content><Session>1</Session></Content></Group>
    <!-- Each write is followed by a poll, which reads it back. -->
    <Group id="2"><Name>writeName</Name><Type>poll</Type><Content><Session>2</Session><Session>1</Session></Content></Group>
    <Group id="3"><Name>writeState</Name><Type>poll</Type><Content><Session>3</Session><Session>1</Session></Content></Group>
  </Groups>

  <Triggers>
    <Trigger id="2">
      <Name>onName</Name>
      <On id="1052">parameter</On><Time>change</Time>
      <Type>action</Type><Content><Id>2</Id></Content>
    </Trigger>
    <Trigger id="3">
      <Name>onState</Name>
      <On id="1053">parameter</On><Time>change</Time>
      <Type>action</Type><Content><Id>3</Id></Content>
    </Trigger>
  </Triggers>

  <Actions>
    <Action id="2"><Name>queueName</Name><On id="2">group</On><Type>execute</Type></Action>
    <Action id="3"><Name>queueState</Name><On id="3">group</On><Type>execute</Type></Action>
  </Actions>

  <Timers>
    <Timer id="1"><Name>fast</Name><Time>2000</Time><Content><Group>1</Group></Content></Timer>
  </Timers>
</Protocol>
