<?xml version="1.0" encoding="utf-8"?>
<Protocol>
  <Name>apache</Name>
  <Version>1.0.0.1</Version>
  <Description>Apache httpd's traffic and workers, from mod_status</Description>
  <Type>http</Type>
  <Display defaultPage="General" pageOrder="General;Workers"/>
  <PortSettings>
    <IPport><DefaultValue>80</DefaultValue></IPport>
  </PortSettings>

  <Params>
    <!-- The location that has the server-status handler. For another, give the element parameters: {statusPath:
         /status?auto}. -->
    <Param id="1">
      <Name>statusPath</Name><Type>read</Type>
      <Interprete><DefaultValue>/server-status?auto</DefaultValue></Interprete>
    </Param>
    <Param id="20"><Name>statusReply</Name><Type>read</Type></Param>
    <Param id="21">
      <Name>scoreboard</Name><Type>read</Type>
      <Extract from="20" regex="(?m)^Scoreboard: (.*)"/>
    </Param>

    <Param id="100">
      <Name>version</Name><Description>Version</Description><Type>read</Type>
      <Extract from="20" regex="(?m)^ServerVersion: (.*)"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="101">
      <Name>mpm</Name><Description>Processing Module</Description><Type>read</Type>
      <Extract from="20" regex="(?m)^ServerMPM: (.*)"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="102">
      <Name>uptime</Name><Description>Uptime</Description><Type>read</Type>
      <Extract from="20" regex="(?m)^ServerUptimeSeconds: (.*)"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>s</Units>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="103" trending="true">
      <Name>load</Name><Description>Load Average</Description><Type>read</Type>
      <Information><Subtext>The host's, over one minute.</Subtext></Information>
      <Extract from="20" regex="(?m)^Load1: (.*)"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Decimals>2</Decimals>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>

    <!-- These are empty with ExtendedStatus Off. -->
    <Param id="110">
      <Name>requests</Name><Description>Requests</Description><Type>read</Type>
      <Information><Subtext>Since httpd started.</Subtext></Information>
      <Extract from="20" regex="(?m)^Total Accesses: (.*)"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="111" trending="true">
      <Name>requestRate</Name><Description>Request Rate</Description><Type>read</Type>
      <Extract from="20" regex="(?m)^Total Accesses: (.*)" rate="true"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>1</Decimals>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="112" trending="true">
      <Name>bitRate</Name><Description>Bit Rate</Description><Type>read</Type>
      <Extract from="20" regex="(?m)^Total kBytes: (.*)" rate="true"/>
      <Interprete><Type>double</Type><Sequence>factor:8.192</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>kbit/s</Units><Decimals>1</Decimals>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="113">
      <Name>averageRequestRate</Name><Description>Average Request Rate</Description><Type>read</Type>
      <Information><Subtext>Since httpd started.</Subtext></Information>
      <Extract from="20" regex="(?m)^ReqPerSec: (.*)"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>2</Decimals>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="114">
      <Name>averageDuration</Name><Description>Average Request Time</Description><Type>read</Type>
      <Information><Subtext>Since httpd started.</Subtext></Information>
      <Extract from="20" regex="(?m)^DurationPerReq: (.*)"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>ms</Units><Decimals>1</Decimals>
        <Positions><Position><Page>General</Page><Row>4</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>

    <Param id="120" trending="true">
      <Name>busyWorkers</Name><Description>Busy Workers</Description><Type>read</Type>
      <Extract from="20" regex="(?m)^BusyWorkers: (.*)"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Workers</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="121" trending="true">
      <Name>idleWorkers</Name><Description>Idle Workers</Description><Type>read</Type>
      <Extract from="20" regex="(?m)^IdleWorkers: (.*)"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Workers</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="122" trending="true">
      <Name>connections</Name><Description>Connections</Description><Type>read</Type>
      <Information><Subtext>Only the event module counts them.</Subtext></Information>
      <Extract from="20" regex="(?m)^ConnsTotal: (.*)"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Workers</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="123" trending="true">
      <Name>workerUsage</Name><Description>Worker Usage</Description><Type>read</Type>
      <Information><Subtext>The share of the scoreboard's slots that are neither open nor waiting for a connection.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>%</Units><Decimals>1</Decimals><Range><Low>0</Low><High>100</High></Range>
        <Positions><Position><Page>Workers</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
      <Alarm><Monitored>true</Monitored><WaH>80</WaH><MaH>95</MaH></Alarm>
    </Param>

    <Param id="1000">
      <Name>workerStates</Name><Description>Worker States</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="1001"/>
        <ColumnOption idx="1" pid="1002"/>
      </ArrayOptions>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Workers</Page><Row>4</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="1001">
      <Name>workerState</Name><Description>State</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1002" trending="true">
      <Name>workerCount</Name><Description>Workers</Description><Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
  </Params>

  <HTTP>
    <!-- Basic and Digest are answered with the element's username and password. -->
    <Session id="1" name="Read status">
      <Connection id="1">
        <Request verb="GET" pid="1"/>
        <Response>
          <Expect regex="(?m)^BusyWorkers: "/>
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

  <QActions>
    <!-- Counting is what Extract cannot do. The scoreboard has one letter for each worker slot. -->
    <QAction id="1" name="Count workers" encoding="javascript" triggers="21"><![CDATA[
      const states = {
        _: "Waiting", S: "Starting", R: "Reading", W: "Sending", K: "Keep-alive", D: "DNS lookup",
        C: "Closing", L: "Logging", G: "Finishing", I: "Idle cleanup", ".": "Open slot",
      };
      const board = protocol.getParameter("scoreboard");
      if (!board) throw new Error("the status page has no scoreboard");
      const count = (letter) => board.split(letter).length - 1;
      protocol.fillArray("workerStates", Object.entries(states).map(([letter, state]) => [state, count(letter)]));
      protocol.setParameter("workerUsage", 100 * (board.length - count("_") - count(".")) / board.length);
    ]]></QAction>
  </QActions>
</Protocol>
