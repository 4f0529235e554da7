<?xml version="1.0" encoding="utf-8"?>
<Protocol>
  <Name>haproxy</Name>
  <Version>1.0.0.2</Version>
  <Description>HAProxy's frontends, backends and servers, from its statistics page</Description>
  <Type communicationOptions="customRedirect">http</Type>
  <Display defaultPage="Servers" pageOrder="Servers;Backends;Frontends"/>
  <PortSettings>
    <IPport><DefaultValue>8404</DefaultValue></IPport>
  </PortSettings>

  <Params>
    <!-- The stats uri of haproxy.cfg. For another, give the element parameters: {statsPath: /haproxy?stats}. -->
    <Param id="1">
      <Name>statsPath</Name><Type>read</Type>
      <Interprete><DefaultValue>/stats</DefaultValue></Interprete>
    </Param>
    <Param id="2"><Name>csvPath</Name><Type>read</Type></Param>
    <Param id="20"><Name>statsReply</Name><Type>read</Type></Param>

    <!-- One CSV document holds all three tables; its type column tells them apart. The rates have an over, so that a read-
         back just after a poll does not make them jump. -->
    <Param id="1000">
      <Name>frontends</Name><Description>Frontends</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="1001"/>
        <ColumnOption idx="1" pid="1002"/>
        <ColumnOption idx="2" pid="1003"/>
        <ColumnOption idx="3" pid="1004"/>
        <ColumnOption idx="4" pid="1005"/>
        <ColumnOption idx="5" pid="1006"/>
        <ColumnOption idx="6" pid="1007"/>
        <ColumnOption idx="7" pid="1008"/>
        <ColumnOption idx="8" pid="1009"/>
        <ColumnOption idx="9" pid="1010"/>
        <ColumnOption idx="10" pid="1011"/>
        <ColumnOption idx="11" pid="1012"/>
      </ArrayOptions>
      <Extract from="20" csv="rows" where="type=0"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Frontends</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="1001">
      <Name>frontendName</Name><Description>Name</Description><Type>read</Type>
      <Extract csv="pxname"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1002">
      <Name>frontendStatus</Name><Description>Status</Description><Type>read</Type>
      <Extract csv="status"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Open</Display><Value>OPEN</Value></Discreet>
          <Discreet><Display>Full</Display><Value>FULL</Value></Discreet>
          <Discreet><Display>Paused</Display><Value>PAUSED</Value></Discreet>
          <Discreet><Display>Stopped</Display><Value>STOP</Value></Discreet>
        </Discreets>
      </Measurement>
      <Alarm><Monitored>true</Monitored><WaH>PAUSED</WaH><MaH>FULL;STOP</MaH></Alarm>
    </Param>
    <Param id="1003" trending="true">
      <Name>frontendSessions</Name><Description>Sessions</Description><Type>read</Type>
      <Extract csv="scur"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1004">
      <Name>frontendSessionLimit</Name><Description>Session Limit</Description><Type>read</Type>
      <Extract csv="slim"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1005" trending="true">
      <Name>frontendSessionRate</Name><Description>Session Rate</Description><Type>read</Type>
      <Extract csv="stot" rate="true" over="4000"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="1006" trending="true">
      <Name>frontendBitRateIn</Name><Description>Bit Rate In</Description><Type>read</Type>
      <Information><Subtext>Without "option contstats" in haproxy.cfg, a transfer counts only when it ends.</Subtext></Information>
      <Extract csv="bin" rate="true" over="4000"/>
      <Interprete><Type>double</Type><Sequence>factor:0.008</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>kbit/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="1007" trending="true">
      <Name>frontendBitRateOut</Name><Description>Bit Rate Out</Description><Type>read</Type>
      <Information><Subtext>Without "option contstats" in haproxy.cfg, a transfer counts only when it ends.</Subtext></Information>
      <Extract csv="bout" rate="true" over="4000"/>
      <Interprete><Type>double</Type><Sequence>factor:0.008</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>kbit/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="1008" trending="true">
      <Name>frontendErrorRate</Name><Description>5xx Replies</Description><Type>read</Type>
      <Extract csv="hrsp_5xx" rate="true" over="4000"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="1009" trending="true">
      <Name>frontendRequestRate</Name><Description>Request Rate</Description><Type>read</Type>
      <Extract csv="req_tot" rate="true" over="4000"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="1010">
      <Name>frontendBadRequests</Name><Description>Bad Requests</Description><Type>read</Type>
      <Extract csv="ereq"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1011">
      <Name>frontendDeniedRequests</Name><Description>Denied Requests</Description><Type>read</Type>
      <Extract csv="dreq"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1012" trending="true">
      <Name>frontendSessionUsage</Name><Description>Session Usage</Description><Type>read</Type>
      <Information><Subtext>At 100 % the frontend accepts no more. Since HAProxy 2.3 its status stays Open all the same.</Subtext></Information>
      <Extract csv="scur"/>
      <Interprete><Type>double</Type><Sequence>factor:100;div:id:1004</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>%</Units><Decimals>0</Decimals></Display>
      <Alarm><Monitored>true</Monitored><WaH>90</WaH><MaH>100</MaH></Alarm>
    </Param>

    <Param id="2000">
      <Name>backends</Name><Description>Backends</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="2001"/>
        <ColumnOption idx="1" pid="2002"/>
        <ColumnOption idx="2" pid="2003"/>
        <ColumnOption idx="3" pid="2004"/>
        <ColumnOption idx="4" pid="2005"/>
        <ColumnOption idx="5" pid="2006"/>
        <ColumnOption idx="6" pid="2007"/>
        <ColumnOption idx="7" pid="2008"/>
        <ColumnOption idx="8" pid="2009"/>
        <ColumnOption idx="9" pid="2010"/>
        <ColumnOption idx="10" pid="2011"/>
        <ColumnOption idx="11" pid="2012"/>
        <ColumnOption idx="12" pid="2013"/>
      </ArrayOptions>
      <Extract from="20" csv="rows" where="type=1"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Backends</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="2001">
      <Name>backendName</Name><Description>Name</Description><Type>read</Type>
      <Extract csv="pxname"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2002" trending="true">
      <Name>backendStatus</Name><Description>Status</Description><Type>read</Type>
      <Extract regex="^(?:[^,]*,){17}([A-Z]+)"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Up</Display><Value>UP</Value></Discreet>
          <Discreet><Display>Down</Display><Value>DOWN</Value></Discreet>
        </Discreets>
      </Measurement>
      <Alarm><Monitored>true</Monitored><CH>DOWN</CH></Alarm>
    </Param>
    <Param id="2003" trending="true">
      <Name>backendActiveServers</Name><Description>Active Servers</Description><Type>read</Type>
      <Extract csv="act"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2004">
      <Name>backendBackupServers</Name><Description>Backup Servers</Description><Type>read</Type>
      <Extract csv="bck"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2005" trending="true">
      <Name>backendQueue</Name><Description>Queue</Description><Type>read</Type>
      <Information><Subtext>Requests that wait for any server.</Subtext></Information>
      <Extract csv="qcur"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>10</WaH><MaH>100</MaH></Alarm>
    </Param>
    <Param id="2006" trending="true">
      <Name>backendSessions</Name><Description>Sessions</Description><Type>read</Type>
      <Extract csv="scur"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2007">
      <Name>backendSessionLimit</Name><Description>Session Limit</Description><Type>read</Type>
      <Extract csv="slim"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2008" trending="true">
      <Name>backendSessionRate</Name><Description>Session Rate</Description><Type>read</Type>
      <Extract csv="stot" rate="true" over="4000"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="2009" trending="true">
      <Name>backendBitRateIn</Name><Description>Bit Rate In</Description><Type>read</Type>
      <Information><Subtext>Without "option contstats" in haproxy.cfg, a transfer counts only when it ends.</Subtext></Information>
      <Extract csv="bin" rate="true" over="4000"/>
      <Interprete><Type>double</Type><Sequence>factor:0.008</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>kbit/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="2010" trending="true">
      <Name>backendBitRateOut</Name><Description>Bit Rate Out</Description><Type>read</Type>
      <Information><Subtext>Without "option contstats" in haproxy.cfg, a transfer counts only when it ends.</Subtext></Information>
      <Extract csv="bout" rate="true" over="4000"/>
      <Interprete><Type>double</Type><Sequence>factor:0.008</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>kbit/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="2011" trending="true">
      <Name>backendErrorRate</Name><Description>5xx Replies</Description><Type>read</Type>
      <Extract csv="hrsp_5xx" rate="true" over="4000"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="2012" trending="true">
      <Name>backendResponseTime</Name><Description>Response Time</Description><Type>read</Type>
      <Information><Subtext>The average of the last 1,024 requests.</Subtext></Information>
      <Extract csv="rtime"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>ms</Units></Display>
    </Param>
    <Param id="2013">
      <Name>backendConnectErrors</Name><Description>Connect Errors</Description><Type>read</Type>
      <Extract csv="econ"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>

    <Param id="3000">
      <Name>servers</Name><Description>Servers</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="3001"/>
        <ColumnOption idx="1" pid="3002"/>
        <ColumnOption idx="2" pid="3003"/>
        <ColumnOption idx="3" pid="3004"/>
        <ColumnOption idx="4" pid="3005"/>
        <ColumnOption idx="5" pid="3006"/>
        <ColumnOption idx="6" pid="3007"/>
        <ColumnOption idx="7" pid="3008"/>
        <ColumnOption idx="8" pid="3009"/>
        <ColumnOption idx="9" pid="3010"/>
        <ColumnOption idx="10" pid="3011"/>
        <ColumnOption idx="11" pid="3012"/>
        <ColumnOption idx="12" pid="3013"/>
        <ColumnOption idx="13" pid="3014"/>
        <ColumnOption idx="14" pid="3015"/>
        <ColumnOption idx="15" pid="3016"/>
      </ArrayOptions>
      <Extract from="20" csv="rows" where="type=2"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Servers</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="3001">
      <Name>server</Name><Description>Backend/Server</Description><Type>read</Type>
      <Extract csv="pxname;svname" join="/"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3002">
      <Name>serverBackend</Name><Description>Backend</Description><Type>read</Type>
      <Extract csv="pxname"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3003">
      <Name>serverName</Name><Description>Name</Description><Type>read</Type>
      <Extract csv="svname"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <!-- The first word of status, the 18th field: "DOWN 1/2" and "DOWN (agent)" must raise the same alarm as "DOWN". -->
    <Param id="3004" trending="true">
      <Name>serverStatus</Name><Description>Status</Description><Type>read</Type>
      <Extract regex="^(?:[^,]*,){17}(no check|[A-Z]+)"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Up</Display><Value>UP</Value></Discreet>
          <Discreet><Display>Not Checked</Display><Value>no check</Value></Discreet>
          <Discreet><Display>Draining</Display><Value>DRAIN</Value></Discreet>
          <Discreet><Display>Stopping</Display><Value>NOLB</Value></Discreet>
          <Discreet><Display>Maintenance</Display><Value>MAINT</Value></Discreet>
          <Discreet><Display>Down</Display><Value>DOWN</Value></Discreet>
        </Discreets>
      </Measurement>
      <Alarm><Monitored>true</Monitored><WaH>NOLB</WaH><MaH>DOWN</MaH></Alarm>
    </Param>
    <Param id="3005">
      <Name>serverCheck</Name><Description>Last Check</Description><Type>read</Type>
      <Extract csv="check_desc" optional="true"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3006">
      <Name>serverSince</Name><Description>In This Status</Description><Type>read</Type>
      <Extract csv="lastchg"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>s</Units></Display>
    </Param>
    <Param id="3007">
      <Name>serverWeight</Name><Description>Weight</Description><Type>read</Type>
      <Extract csv="weight"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3008" trending="true">
      <Name>serverQueue</Name><Description>Queue</Description><Type>read</Type>
      <Extract csv="qcur"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3009" trending="true">
      <Name>serverSessions</Name><Description>Sessions</Description><Type>read</Type>
      <Extract csv="scur"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3010">
      <Name>serverSessionLimit</Name><Description>Session Limit</Description><Type>read</Type>
      <Extract csv="slim"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3011" trending="true">
      <Name>serverSessionRate</Name><Description>Session Rate</Description><Type>read</Type>
      <Extract csv="stot" rate="true" over="4000"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="3012" trending="true">
      <Name>serverBitRateIn</Name><Description>Bit Rate In</Description><Type>read</Type>
      <Information><Subtext>Without "option contstats" in haproxy.cfg, a transfer counts only when it ends.</Subtext></Information>
      <Extract csv="bin" rate="true" over="4000"/>
      <Interprete><Type>double</Type><Sequence>factor:0.008</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>kbit/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="3013" trending="true">
      <Name>serverBitRateOut</Name><Description>Bit Rate Out</Description><Type>read</Type>
      <Information><Subtext>Without "option contstats" in haproxy.cfg, a transfer counts only when it ends.</Subtext></Information>
      <Extract csv="bout" rate="true" over="4000"/>
      <Interprete><Type>double</Type><Sequence>factor:0.008</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>kbit/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="3014" trending="true">
      <Name>serverErrorRate</Name><Description>5xx Replies</Description><Type>read</Type>
      <Extract csv="hrsp_5xx" rate="true" over="4000"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="3015" trending="true">
      <Name>serverResponseTime</Name><Description>Response Time</Description><Type>read</Type>
      <Information><Subtext>The average of the last 1,024 requests.</Subtext></Information>
      <Extract csv="rtime"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>ms</Units></Display>
    </Param>
    <Param id="3016">
      <Name>serverFailedChecks</Name><Description>Failed Checks</Description><Type>read</Type>
      <Extract csv="chkfail"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <!-- The write twin of the status column. It has no setter: the column changes only when HAProxy says so. -->
    <Param id="3054">
      <Name>serverStatus</Name><Description>Status</Description><Type>write</Type>
      <Information><Subtext>Needs "stats admin" in haproxy.cfg. A drained server keeps its sticky sessions; one in maintenance gets nothing.</Subtext></Information>
      <Message>This changes where live traffic goes. Continue?</Message>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>button</Type>
        <Discreets>
          <Discreet><Display>Enable</Display><Value>ready</Value></Discreet>
          <Discreet><Display>Drain</Display><Value>drain</Value></Discreet>
          <Discreet><Display>Maintain</Display><Value>maint</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
  </Params>

  <HTTP>
    <Session id="1" name="Read statistics">
      <Connection id="1">
        <Request verb="GET" pid="2"/>
        <Response><Content pid="20"/></Response>
      </Connection>
    </Session>
    <!-- HAProxy answers 303 whether it obeys or not. The outcome is in Location, so customRedirect keeps that reply. -->
    <Session id="2" name="Set server status">
      <Connection id="1">
        <Request verb="POST" pid="1">
          <Parameters>
            <Parameter key="b" pid="3002"/>
            <Parameter key="s" pid="3003"/>
            <Parameter key="action" pid="3054"/>
          </Parameters>
        </Request>
        <Response><Expect header="Location" regex=";st=(DONE|NONE)"/></Response>
      </Connection>
    </Session>
  </HTTP>

  <Groups>
    <Group id="1">
      <Name>Poll</Name><Type>poll</Type>
      <Content><Session>1</Session></Content>
    </Group>
    <Group id="2">
      <Name>Set server status and read back</Name><Type>poll</Type>
      <Content><Session>2</Session><Session>1</Session></Content>
    </Group>
  </Groups>

  <Triggers>
    <Trigger id="1">
      <Name>After startup</Name><On>protocol</On><Time>after startup</Time>
      <Type>action</Type><Content><Id>1</Id><Id>2</Id></Content>
    </Trigger>
    <Trigger id="3">
      <Name>Server status set</Name><On id="3054">parameter</On><Time>change</Time>
      <Type>action</Type><Content><Id>3</Id></Content>
    </Trigger>
  </Triggers>

  <Actions>
    <Action id="1"><Name>Copy the path</Name><On id="2">parameter</On><Type id="1">copy</Type></Action>
    <Action id="2"><Name>Ask for CSV</Name><On id="2">parameter</On><Type value=";csv">append</Type></Action>
    <Action id="3"><Name>Send server status</Name><On id="2">group</On><Type>execute</Type></Action>
  </Actions>

  <Timers>
    <Timer id="1">
      <Name>Poll</Name><Time>10000</Time>
      <Content><Group>1</Group></Content>
    </Timer>
  </Timers>
</Protocol>
