<?xml version="1.0" encoding="utf-8"?>
<Protocol>
  <Name>icecast</Name>
  <Version>1.0.0.2</Version>
  <Description>An Icecast server's sources and listeners, and each mount's title</Description>
  <Type>http</Type>
  <Display defaultPage="General" pageOrder="General;Sources"/>
  <PortSettings>
    <IPport><DefaultValue>8000</DefaultValue></IPport>
  </PortSettings>

  <Params>
    <Param id="20"><Name>statsReply</Name><Type>read</Type></Param>

    <Param id="100">
      <Name>version</Name><Description>Version</Description><Type>read</Type>
      <Extract from="20" xpath="/icestats/server_id"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="101">
      <Name>host</Name><Description>Host Name</Description><Type>read</Type>
      <Extract from="20" xpath="/icestats/host"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="102">
      <Name>started</Name><Description>Started</Description><Type>read</Type>
      <Extract from="20" xpath="/icestats/server_start_iso8601"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="110" trending="true">
      <Name>sourceCount</Name><Description>Sources</Description><Type>read</Type>
      <Information><Subtext>With none, the server is off the air.</Subtext></Information>
      <Extract from="20" xpath="/icestats/sources"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
      <Alarm><Monitored>true</Monitored><MaL>0</MaL></Alarm>
    </Param>
    <Param id="111" trending="true">
      <Name>listeners</Name><Description>Listeners</Description><Type>read</Type>
      <Extract from="20" xpath="/icestats/listeners"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="112" trending="true">
      <Name>clients</Name><Description>Clients</Description><Type>read</Type>
      <Information><Subtext>Open connections of any kind.</Subtext></Information>
      <Extract from="20" xpath="/icestats/clients"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="113" trending="true">
      <Name>listenerRate</Name><Description>New Listeners</Description><Type>read</Type>
      <Extract from="20" xpath="/icestats/listener_connections" rate="true" over="20000"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>/s</Units><Decimals>1</Decimals>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>

    <Param id="1000">
      <Name>sources</Name><Description>Sources</Description><Type>array</Type>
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
      <Extract from="20" xpath="/icestats/source"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Sources</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="1001">
      <Name>sourceMount</Name><Description>Mount</Description><Type>read</Type>
      <Extract xpath="@mount"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1002">
      <Name>sourceName</Name><Description>Name</Description><Type>read</Type>
      <Extract xpath="server_name"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1003">
      <Name>sourceTitle</Name><Description>Title</Description><Type>read</Type>
      <Extract xpath="title"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1004">
      <Name>sourceFormat</Name><Description>Format</Description><Type>read</Type>
      <Extract xpath="server_type"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1005">
      <Name>sourceAddress</Name><Description>Encoder Address</Description><Type>read</Type>
      <Extract xpath="source_ip"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1006">
      <Name>sourceStarted</Name><Description>Started</Description><Type>read</Type>
      <Extract xpath="stream_start_iso8601"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1007" trending="true">
      <Name>sourceListeners</Name><Description>Listeners</Description><Type>read</Type>
      <Extract xpath="listeners"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1008">
      <Name>sourceListenerPeak</Name><Description>Listener Peak</Description><Type>read</Type>
      <Extract xpath="listener_peak"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1009">
      <Name>sourceListenerLimit</Name><Description>Listener Limit</Description><Type>read</Type>
      <Extract xpath="max_listeners"/>
      <Interprete>
        <Type>double</Type>
        <Exceptions>
          <Exception value="unlimited"><Display>Unlimited</Display><Value>-1</Value></Exception>
        </Exceptions>
      </Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1010">
      <Name>sourceSlowListeners</Name><Description>Slow Listeners</Description><Type>read</Type>
      <Information><Subtext>Listeners that were dropped for falling behind.</Subtext></Information>
      <Extract xpath="slow_listeners"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1011" trending="true">
      <Name>sourceBitRateIn</Name><Description>Bit Rate In</Description><Type>read</Type>
      <Information><Subtext>Measured. At 0 the encoder is connected but sends nothing.</Subtext></Information>
      <Extract xpath="total_bytes_read" rate="true" over="20000"/>
      <Interprete><Type>double</Type><Sequence>factor:0.008</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>kbit/s</Units><Decimals>1</Decimals></Display>
      <Alarm><Monitored>true</Monitored><MaL>0</MaL></Alarm>
    </Param>
    <Param id="1012" trending="true">
      <Name>sourceBitRateOut</Name><Description>Bit Rate Out</Description><Type>read</Type>
      <Extract xpath="total_bytes_sent" rate="true" over="20000"/>
      <Interprete><Type>double</Type><Sequence>factor:0.008</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>kbit/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="1053">
      <Name>sourceTitle</Name><Description>Title</Description><Type>write</Type>
      <Information><Subtext>What players show. The encoder replaces it with its next title.</Subtext></Information>
      <Display><RTDisplay>true</RTDisplay><Range><Low>1</Low><High>1000</High></Range></Display>
      <Measurement><Type>string</Type></Measurement>
    </Param>

    <!-- Icecast drops a stalled source and its row, and an alarm ends with its row. So this table remembers every mount. -->
    <Param id="2000">
      <Name>mounts</Name><Description>Mounts</Description><Type>array</Type>
      <ArrayOptions index="0" onDelete="2050">
        <ColumnOption idx="0" pid="2001" options=";save"/>
        <ColumnOption idx="1" pid="2002"/>
        <ColumnOption idx="2" pid="2003" options=";save"/>
        <ColumnOption idx="3" pid="2050"/>
      </ArrayOptions>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Sources</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="2001">
      <Name>mount</Name><Description>Mount</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2002" trending="true">
      <Name>mountState</Name><Description>State</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>On Air</Display><Value>present</Value></Discreet>
          <Discreet><Display>Gone</Display><Value>gone</Value></Discreet>
        </Discreets>
      </Measurement>
      <Alarm><Monitored>true</Monitored><MaH>gone</MaH></Alarm>
    </Param>
    <Param id="2003">
      <Name>mountStarted</Name><Description>Last Started</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2050">
      <Name>mountForget</Name><Description>Forget</Description><Type>write</Type>
      <Information><Subtext>For a mount that is not meant to come back.</Subtext></Information>
      <Message>This ends the mount's alarm. Continue?</Message>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>button</Type>
        <Discreets><Discreet><Display>Forget</Display><Value>1</Value></Discreet></Discreets>
      </Measurement>
    </Param>
  </Params>

  <HTTP>
    <Session id="1" name="Read statistics">
      <Connection id="1">
        <Request verb="GET" url="/admin/stats"/>
        <Response>
          <Expect regex="&lt;icestats"/>
          <Content pid="20"/>
        </Response>
      </Connection>
    </Session>
    <!-- A GET that writes. A set causes it, so it is never sent twice. -->
    <Session id="2" name="Set title">
      <Connection id="1">
        <Request verb="GET" url="/admin/metadata">
          <Parameters>
            <Parameter key="mount" pid="1001"/>
            <Parameter key="mode">updinfo</Parameter>
            <Parameter key="charset">UTF-8</Parameter>
            <Parameter key="song" pid="1053"/>
          </Parameters>
        </Request>
        <Response><Expect regex="&lt;return>1&lt;/return>"/></Response>
      </Connection>
    </Session>
  </HTTP>

  <Groups>
    <Group id="1">
      <Name>Poll</Name><Type>poll</Type>
      <Content><Session>1</Session></Content>
    </Group>
    <!-- Icecast publishes a title with the source's next block of audio, so the read-back waits a moment. -->
    <Group id="2">
      <Name>Set title and read back</Name><Type>poll</Type>
      <Content><Session next="1000">2</Session><Session>1</Session></Content>
    </Group>
  </Groups>

  <Triggers>
    <Trigger id="2">
      <Name>Title set</Name><On id="1053">parameter</On><Time>change</Time>
      <Type>action</Type><Content><Id>2</Id></Content>
    </Trigger>
  </Triggers>

  <Actions>
    <Action id="2"><Name>Send title</Name><On id="2">group</On><Type>execute</Type></Action>
  </Actions>

  <Timers>
    <!-- Icecast updates its byte counters every 5 s: a shorter period would make the bit rates jump. So would a read-back,
         but for their over. -->
    <Timer id="1">
      <Name>Poll</Name><Time>30000</Time>
      <Content><Group>1</Group></Content>
    </Timer>
  </Timers>

  <QActions>
    <QAction id="1" name="Follow mounts" encoding="javascript" triggers="20"><![CDATA[
      const reply = protocol.getParameter("statsReply");
      if (!reply || !reply.includes("<icestats")) throw new Error("the reply holds no statistics");
      const started = (table, column) => new Map(protocol.getKeys(table).map((key) => [key, protocol.getCell(column, key)]));
      const known = started("mounts", "mountStarted"), listed = started("sources", "sourceStarted");
      protocol.fillArray("mounts", [...new Set([...known.keys(), ...listed.keys()])].map((mount) => {
        // A mount with a fallback stays listed without its source, but then has no start time.
        const present = listed.has(mount) && (listed.get(mount) || !known.get(mount));
        return { mount, mountState: present ? "present" : "gone", mountStarted: listed.get(mount) || known.get(mount) || null };
      }));
    ]]></QAction>
    <QAction id="2" name="Forget a mount" encoding="javascript" triggers="2050"><![CDATA[
      protocol.deleteRow("mounts", protocol.rowKey());
    ]]></QAction>
  </QActions>
</Protocol>
