<?xml version="1.0" encoding="utf-8"?>
<Protocol>
  <Name>nginx</Name>
  <Version>1.0.0.1</Version>
  <Description>nginx's connections and requests, from its stub_status page</Description>
  <Type>http</Type>
  <Display defaultPage="General" pageOrder="General"/>
  <PortSettings>
    <IPport><DefaultValue>80</DefaultValue></IPport>
  </PortSettings>

  <Params>
    <!-- The location that has stub_status. For another, give the element parameters: {statusPath: /basic_status}. -->
    <Param id="1">
      <Name>statusPath</Name><Type>read</Type>
      <Interprete><DefaultValue>/nginx_status</DefaultValue></Interprete>
    </Param>
    <Param id="20"><Name>statusReply</Name><Type>read</Type></Param>

    <Param id="100" trending="true">
      <Name>activeConnections</Name><Description>Active Connections</Description><Type>read</Type>
      <Information><Subtext>Open client connections, idle ones included.</Subtext></Information>
      <Extract from="20" regex="Active connections: (\d+)"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="101" trending="true">
      <Name>reading</Name><Description>Reading</Description><Type>read</Type>
      <Information><Subtext>Connections whose request header is being read.</Subtext></Information>
      <Extract from="20" regex="Reading: (\d+)"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="102" trending="true">
      <Name>writing</Name><Description>Writing</Description><Type>read</Type>
      <Information><Subtext>Connections whose reply is being sent.</Subtext></Information>
      <Extract from="20" regex="Writing: (\d+)"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="103" trending="true">
      <Name>waiting</Name><Description>Waiting</Description><Type>read</Type>
      <Information><Subtext>Idle connections.</Subtext></Information>
      <Extract from="20" regex="Waiting: (\d+)"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>

    <!-- The third line holds three counters: accepts, handled and requests. -->
    <Param id="110">
      <Name>requests</Name><Description>Requests</Description><Type>read</Type>
      <Information><Subtext>Since nginx started.</Subtext></Information>
      <Extract from="20" regex="(?m)^ *\d+ \d+ (\d+)"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="111" trending="true">
      <Name>requestRate</Name><Description>Request Rate</Description><Type>read</Type>
      <Extract from="20" regex="(?m)^ *\d+ \d+ (\d+)" rate="true"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>1</Decimals>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="112" trending="true">
      <Name>connectionRate</Name><Description>Connection Rate</Description><Type>read</Type>
      <Extract from="20" regex="(?m)^ *(\d+) \d+ \d+" rate="true"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>1</Decimals>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="113">
      <Name>handled</Name><Description>Handled Connections</Description><Type>read</Type>
      <Information><Subtext>Since nginx started.</Subtext></Information>
      <Extract from="20" regex="(?m)^ *\d+ (\d+) \d+"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <!-- Accepts minus handled: a Sequence takes its operand from the same reply, and rate comes after it. -->
    <Param id="114" trending="true">
      <Name>dropRate</Name><Description>Dropped Connections</Description><Type>read</Type>
      <Information><Subtext>Accepted but not handled, mostly because worker_connections is reached.</Subtext></Information>
      <Extract from="20" regex="(?m)^ *(\d+) \d+ \d+" rate="true"/>
      <Interprete><Type>double</Type><Sequence>min:id:113</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>2</Decimals>
        <Positions><Position><Page>General</Page><Row>4</Row><Column>1</Column></Position></Positions>
      </Display>
      <Alarm><Monitored>true</Monitored><MiH>0.01</MiH><MaH>1</MaH></Alarm>
    </Param>
  </Params>

  <HTTP>
    <!-- Without Expect, the site's home page would pass for a status page in which every field is empty. -->
    <Session id="1" name="Read status">
      <Connection id="1">
        <Request verb="GET" pid="1"/>
        <Response>
          <Expect regex="Active connections:"/>
          <Content pid="20"/>
        </Response>
      </Connection>
    </Session>
  </HTTP>

  <Groups>
    <Group id="1">
      <Name>Poll</Name><Type>poll</Type>
      <Content><Session>1</Session></Content>
    </Group>
  </Groups>

  <Timers>
    <Timer id="1">
      <Name>Poll</Name><Time>10000</Time>
      <Content><Group>1</Group></Content>
    </Timer>
  </Timers>
</Protocol>
