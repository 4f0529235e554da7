<?xml version="1.0" encoding="utf-8"?>
<Protocol>
  <Name>OAuth2 playout service</Name>
  <Version>1.0.0.1</Version>
  <Description>A REST service behind OAuth2 client credentials, with the token request as a login session</Description>
  <Type>http</Type>
  <Display defaultPage="General" pageOrder="General"/>
  <PortSettings>
    <IPport><DefaultValue>443</DefaultValue></IPport>
  </PortSettings>

  <Params>
    <!-- The element's username and password are the client's id and secret. -->
    <Param id="1"><Name>clientId</Name><Type>username</Type></Param>
    <Param id="2"><Name>clientSecret</Name><Type>password</Type></Param>
    <Param id="3">
      <Name>scope</Name><Type>read</Type>
      <Interprete><DefaultValue>channels:read</DefaultValue></Interprete>
    </Param>
    <Param id="10">
      <Name>tokenReply</Name><Type>read</Type>
      <Measurement><Type options="password">string</Type></Measurement>
    </Param>
    <Param id="11">
      <Name>accessToken</Name><Type>read</Type>
      <Extract from="10" json="access_token"/>
    </Param>
    <Param id="20"><Name>channelsReply</Name><Type>read</Type></Param>

    <Param id="1000">
      <Name>channels</Name><Description>Channels</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="1001"/>
        <ColumnOption idx="1" pid="1002"/>
        <ColumnOption idx="2" pid="1003"/>
      </ArrayOptions>
      <Extract from="20" json="channels"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="1001">
      <Name>channel</Name><Description>Channel</Description><Type>read</Type>
      <Extract json="id"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1002">
      <Name>channelState</Name><Description>State</Description><Type>read</Type>
      <Extract json="state"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><MaH>failed</MaH></Alarm>
    </Param>
    <Param id="1003" trending="true">
      <Name>channelViewers</Name><Description>Viewers</Description><Type>read</Type>
      <Extract json="viewers"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
  </Params>

  <HTTP>
    <!-- For a token service on another host, write its whole URL here: a host that the protocol names is allowed. -->
    <Session id="1" name="Get token">
      <Connection id="1">
        <Request verb="POST" url="/oauth/token">
          <Parameters>
            <Parameter key="grant_type">client_credentials</Parameter>
            <Parameter key="client_id" pid="1"/>
            <Parameter key="client_secret" pid="2"/>
            <Parameter key="scope" pid="3"/>
          </Parameters>
        </Request>
        <Response>
          <Expect regex='"access_token"'/>
          <Content pid="10"/>
        </Response>
      </Connection>
    </Session>
    <!-- An expired token gets 401. The login then runs again, and the request is sent once more with the new token. -->
    <Session id="2" name="Read channels" login="1">
      <Connection id="1">
        <Request verb="GET" url="/api/channels">
          <Headers>
            <Header key="Authorization">Bearer {id:11}</Header>
          </Headers>
        </Request>
        <Response><Content pid="20"/></Response>
      </Connection>
    </Session>
  </HTTP>

  <Groups>
    <Group id="1">
      <Name>Poll</Name><Type>poll</Type>
      <Content><Session>2</Session></Content>
    </Group>
  </Groups>

  <Timers>
    <Timer id="1">
      <Name>Poll</Name><Time>10000</Time>
      <Content><Group>1</Group></Content>
    </Timer>
  </Timers>
</Protocol>
