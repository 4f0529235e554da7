<?xml version="1.0" encoding="utf-8"?>
<Protocol>
  <Name>transmission</Name>
  <Version>1.0.0.1</Version>
  <Description>A Transmission daemon's speeds, torrents and speed limits</Description>
  <Type>http</Type>
  <Display defaultPage="General" pageOrder="General;Torrents;Limits"/>
  <PortSettings>
    <IPport><DefaultValue>9091</DefaultValue></IPport>
  </PortSettings>

  <Params>
    <!-- For another rpc-url, give the element parameters: {rpcPath: /bt/rpc}. -->
    <Param id="1">
      <Name>rpcPath</Name><Type>read</Type>
      <Interprete><DefaultValue>/transmission/rpc</DefaultValue></Interprete>
    </Param>
    <Param id="2">
      <Name>sessionId</Name><Type>read</Type>
      <Measurement><Type options="password">string</Type></Measurement>
    </Param>
    <Param id="20"><Name>statsReply</Name><Type>read</Type></Param>
    <Param id="21"><Name>settingsReply</Name><Type>read</Type></Param>
    <Param id="22"><Name>torrentsReply</Name><Type>read</Type></Param>

    <Param id="100">
      <Name>version</Name><Description>Version</Description><Type>read</Type>
      <Extract from="21" json="arguments.version"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="101">
      <Name>uptime</Name><Description>Uptime</Description><Type>read</Type>
      <Extract from="20" json="arguments.current-stats.secondsActive"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>s</Units>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="102" trending="true">
      <Name>torrentCount</Name><Description>Torrents</Description><Type>read</Type>
      <Extract from="20" json="arguments.torrentCount"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="103" trending="true">
      <Name>activeTorrents</Name><Description>Active Torrents</Description><Type>read</Type>
      <Extract from="20" json="arguments.activeTorrentCount"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="104" trending="true">
      <Name>freeSpace</Name><Description>Free Space</Description><Type>read</Type>
      <Information><Subtext>In the download folder.</Subtext></Information>
      <Extract from="21" json="arguments.download-dir-free-space"/>
      <Interprete>
        <Type>double</Type><Sequence>div:1000000000</Sequence>
        <Exceptions>
          <Exception value="-1"><Display>Unknown</Display><Value>-1</Value></Exception>
        </Exceptions>
      </Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>GB</Units><Decimals>1</Decimals>
        <Positions><Position><Page>General</Page><Row>4</Row><Column>0</Column></Position></Positions>
      </Display>
      <Alarm><Monitored>true</Monitored><MaL>1</MaL><WaL>10</WaL></Alarm>
    </Param>
    <Param id="110" trending="true">
      <Name>downloadSpeed</Name><Description>Download Speed</Description><Type>read</Type>
      <Extract from="20" json="arguments.downloadSpeed"/>
      <Interprete><Type>double</Type><Sequence>div:1000</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>kB/s</Units><Decimals>1</Decimals>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="111" trending="true">
      <Name>uploadSpeed</Name><Description>Upload Speed</Description><Type>read</Type>
      <Extract from="20" json="arguments.uploadSpeed"/>
      <Interprete><Type>double</Type><Sequence>div:1000</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>kB/s</Units><Decimals>1</Decimals>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="112">
      <Name>downloaded</Name><Description>Downloaded</Description><Type>read</Type>
      <Extract from="20" json="arguments.cumulative-stats.downloadedBytes"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>B</Units>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="113">
      <Name>uploaded</Name><Description>Uploaded</Description><Type>read</Type>
      <Extract from="20" json="arguments.cumulative-stats.uploadedBytes"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>B</Units>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>

    <!-- Transmission answers "success" also to a value that it ignores, so no write parameter has a setter: the read twin
         shows only what was read back. It keeps limits as 32-bit bytes per second, and a value above the range would wrap
         round. -->
    <Param id="200">
      <Name>downloadLimit</Name><Description>Download Limit</Description><Type>read</Type>
      <Extract from="21" json="arguments.speed-limit-down"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>kB/s</Units>
        <Positions><Position><Page>Limits</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>number</Type></Measurement>
    </Param>
    <Param id="250">
      <Name>downloadLimit</Name><Description>Download Limit</Description><Type>write</Type>
      <Information><Subtext>A whole number. It applies while the switch below is on; 0 then stops all traffic.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>kB/s</Units><Range><Low>0</Low><High>4294967</High></Range>
        <Positions><Position><Page>Limits</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>number</Type></Measurement>
    </Param>
    <Param id="201">
      <Name>downloadLimited</Name><Description>Limit Downloads</Description><Type>read</Type>
      <Extract from="21" json="arguments.speed-limit-down-enabled"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Limits</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>togglebutton</Type>
        <Discreets>
          <Discreet><Display>Off</Display><Value>false</Value></Discreet>
          <Discreet><Display>On</Display><Value>true</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="251">
      <Name>downloadLimited</Name><Description>Limit Downloads</Description><Type>write</Type>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Limits</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>togglebutton</Type>
        <Discreets>
          <Discreet><Display>Off</Display><Value>false</Value></Discreet>
          <Discreet><Display>On</Display><Value>true</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="202">
      <Name>uploadLimit</Name><Description>Upload Limit</Description><Type>read</Type>
      <Extract from="21" json="arguments.speed-limit-up"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>kB/s</Units>
        <Positions><Position><Page>Limits</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
      <Measurement><Type>number</Type></Measurement>
    </Param>
    <Param id="252">
      <Name>uploadLimit</Name><Description>Upload Limit</Description><Type>write</Type>
      <Information><Subtext>A whole number. It applies while the switch below is on; 0 then stops all traffic.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>kB/s</Units><Range><Low>0</Low><High>4294967</High></Range>
        <Positions><Position><Page>Limits</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
      <Measurement><Type>number</Type></Measurement>
    </Param>
    <Param id="203">
      <Name>uploadLimited</Name><Description>Limit Uploads</Description><Type>read</Type>
      <Extract from="21" json="arguments.speed-limit-up-enabled"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Limits</Page><Row>1</Row><Column>1</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>togglebutton</Type>
        <Discreets>
          <Discreet><Display>Off</Display><Value>false</Value></Discreet>
          <Discreet><Display>On</Display><Value>true</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="253">
      <Name>uploadLimited</Name><Description>Limit Uploads</Description><Type>write</Type>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Limits</Page><Row>1</Row><Column>1</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>togglebutton</Type>
        <Discreets>
          <Discreet><Display>Off</Display><Value>false</Value></Discreet>
          <Discreet><Display>On</Display><Value>true</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>

    <Param id="1000">
      <Name>torrents</Name><Description>Torrents</Description><Type>array</Type>
      <ArrayOptions index="0" displayColumn="1">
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
      </ArrayOptions>
      <Extract from="22" json="arguments.torrents"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Torrents</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="1001">
      <Name>torrentHash</Name><Description>Hash</Description><Type>read</Type>
      <Extract json="hashString"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1002">
      <Name>torrentName</Name><Description>Name</Description><Type>read</Type>
      <Extract json="name"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1003">
      <Name>torrentStatus</Name><Description>Status</Description><Type>read</Type>
      <Extract json="status"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Stopped</Display><Value>0</Value></Discreet>
          <Discreet><Display>Queued to Verify</Display><Value>1</Value></Discreet>
          <Discreet><Display>Verifying</Display><Value>2</Value></Discreet>
          <Discreet><Display>Queued to Download</Display><Value>3</Value></Discreet>
          <Discreet><Display>Downloading</Display><Value>4</Value></Discreet>
          <Discreet><Display>Queued to Seed</Display><Value>5</Value></Discreet>
          <Discreet><Display>Seeding</Display><Value>6</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="1004">
      <Name>torrentProgress</Name><Description>Progress</Description><Type>read</Type>
      <Extract json="percentDone"/>
      <Interprete><Type>double</Type><Sequence>factor:100</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>%</Units><Decimals>1</Decimals><Range><Low>0</Low><High>100</High></Range></Display>
    </Param>
    <Param id="1005">
      <Name>torrentSize</Name><Description>Size</Description><Type>read</Type>
      <Extract json="totalSize"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>B</Units></Display>
    </Param>
    <Param id="1006" trending="true">
      <Name>torrentDownloadSpeed</Name><Description>Download Speed</Description><Type>read</Type>
      <Extract json="rateDownload"/>
      <Interprete><Type>double</Type><Sequence>div:1000</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>kB/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="1007" trending="true">
      <Name>torrentUploadSpeed</Name><Description>Upload Speed</Description><Type>read</Type>
      <Extract json="rateUpload"/>
      <Interprete><Type>double</Type><Sequence>div:1000</Sequence></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>kB/s</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="1008">
      <Name>torrentPeers</Name><Description>Peers</Description><Type>read</Type>
      <Extract json="peersConnected"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1009">
      <Name>torrentError</Name><Description>Error</Description><Type>read</Type>
      <Extract json="error"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>None</Display><Value>0</Value></Discreet>
          <Discreet><Display>Tracker Warning</Display><Value>1</Value></Discreet>
          <Discreet><Display>Tracker Error</Display><Value>2</Value></Discreet>
          <Discreet><Display>Local Error</Display><Value>3</Value></Discreet>
        </Discreets>
      </Measurement>
      <Alarm><Monitored>true</Monitored><WaH>1</WaH><MiH>2</MiH><MaH>3</MaH></Alarm>
    </Param>
    <Param id="1010">
      <Name>torrentErrorText</Name><Description>Error Text</Description><Type>read</Type>
      <Extract json="errorString"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
  </Params>

  <HTTP>
    <!-- The handshake is a login: a request without the current session id gets 409, with that id in a header. It runs
         before the first request, and again when the daemon has changed the id. -->
    <Session id="1" name="Handshake" ignoreTimeout="409">
      <Connection id="1">
        <Request verb="POST" pid="1" resend="true">
          <Data escape="json">{"method":"session-stats"}</Data>
        </Request>
        <Response>
          <Headers>
            <Header key="X-Transmission-Session-Id" pid="2"/>
          </Headers>
        </Response>
      </Connection>
    </Session>

    <!-- These POSTs only read, so resend lets them be retried. An error comes as a 200 with another result. -->
    <Session id="2" name="Read statistics" login="1" loginOn="409">
      <Connection id="1">
        <Request verb="POST" pid="1" resend="true">
          <Headers>
            <Header key="X-Transmission-Session-Id" pid="2"/>
          </Headers>
          <Data escape="json">{"method":"session-stats"}</Data>
        </Request>
        <Response>
          <Expect regex='"result":\s*"success"'/>
          <Content pid="20"/>
        </Response>
      </Connection>
    </Session>
    <Session id="3" name="Read settings" login="1" loginOn="409">
      <Connection id="1">
        <Request verb="POST" pid="1" resend="true">
          <Headers>
            <Header key="X-Transmission-Session-Id" pid="2"/>
          </Headers>
          <Data escape="json">{"method":"session-get"}</Data>
        </Request>
        <Response>
          <Expect regex='"result":\s*"success"'/>
          <Content pid="21"/>
        </Response>
      </Connection>
    </Session>
    <Session id="4" name="Read torrents" login="1" loginOn="409">
      <Connection id="1">
        <Request verb="POST" pid="1" resend="true">
          <Headers>
            <Header key="X-Transmission-Session-Id" pid="2"/>
          </Headers>
          <Data escape="json"><![CDATA[
            {"method":"torrent-get","arguments":{"fields":["hashString","name","status","percentDone","totalSize",
             "rateDownload","rateUpload","peersConnected","error","errorString"]}}
          ]]></Data>
        </Request>
        <Response>
          <Expect regex='"result":\s*"success"'/>
          <Content pid="22"/>
        </Response>
      </Connection>
    </Session>

    <Session id="250" name="Set download limit" login="1" loginOn="409">
      <Connection id="1">
        <Request verb="POST" pid="1">
          <Headers>
            <Header key="X-Transmission-Session-Id" pid="2"/>
          </Headers>
          <Data escape="json">{"method":"session-set","arguments":{"speed-limit-down":{id:250}}}</Data>
        </Request>
        <Response><Expect regex='"result":\s*"success"'/></Response>
      </Connection>
    </Session>
    <Session id="251" name="Set download switch" login="1" loginOn="409">
      <Connection id="1">
        <Request verb="POST" pid="1">
          <Headers>
            <Header key="X-Transmission-Session-Id" pid="2"/>
          </Headers>
          <Data escape="json">{"method":"session-set","arguments":{"speed-limit-down-enabled":{id:251}}}</Data>
        </Request>
        <Response><Expect regex='"result":\s*"success"'/></Response>
      </Connection>
    </Session>
    <Session id="252" name="Set upload limit" login="1" loginOn="409">
      <Connection id="1">
        <Request verb="POST" pid="1">
          <Headers>
            <Header key="X-Transmission-Session-Id" pid="2"/>
          </Headers>
          <Data escape="json">{"method":"session-set","arguments":{"speed-limit-up":{id:252}}}</Data>
        </Request>
        <Response><Expect regex='"result":\s*"success"'/></Response>
      </Connection>
    </Session>
    <Session id="253" name="Set upload switch" login="1" loginOn="409">
      <Connection id="1">
        <Request verb="POST" pid="1">
          <Headers>
            <Header key="X-Transmission-Session-Id" pid="2"/>
          </Headers>
          <Data escape="json">{"method":"session-set","arguments":{"speed-limit-up-enabled":{id:253}}}</Data>
        </Request>
        <Response><Expect regex='"result":\s*"success"'/></Response>
      </Connection>
    </Session>
  </HTTP>

  <Groups>
    <Group id="1">
      <Name>Poll statistics</Name><Type>poll</Type>
      <Content><Session>2</Session></Content>
    </Group>
    <Group id="2">
      <Name>Poll settings and torrents</Name><Type>poll</Type>
      <Content><Session>3</Session><Session>4</Session></Content>
    </Group>
    <Group id="250">
      <Name>Set download limit and read back</Name><Type>poll</Type>
      <Content><Session>250</Session><Session>3</Session></Content>
    </Group>
    <Group id="251">
      <Name>Set download switch and read back</Name><Type>poll</Type>
      <Content><Session>251</Session><Session>3</Session></Content>
    </Group>
    <Group id="252">
      <Name>Set upload limit and read back</Name><Type>poll</Type>
      <Content><Session>252</Session><Session>3</Session></Content>
    </Group>
    <Group id="253">
      <Name>Set upload switch and read back</Name><Type>poll</Type>
      <Content><Session>253</Session><Session>3</Session></Content>
    </Group>
  </Groups>

  <Triggers>
    <Trigger id="250">
      <Name>Download limit set</Name><On id="250">parameter</On><Time>change</Time>
      <Type>action</Type><Content><Id>250</Id></Content>
    </Trigger>
    <Trigger id="251">
      <Name>Download switch set</Name><On id="251">parameter</On><Time>change</Time>
      <Type>action</Type><Content><Id>251</Id></Content>
    </Trigger>
    <Trigger id="252">
      <Name>Upload limit set</Name><On id="252">parameter</On><Time>change</Time>
      <Type>action</Type><Content><Id>252</Id></Content>
    </Trigger>
    <Trigger id="253">
      <Name>Upload switch set</Name><On id="253">parameter</On><Time>change</Time>
      <Type>action</Type><Content><Id>253</Id></Content>
    </Trigger>
  </Triggers>

  <Actions>
    <Action id="250"><Name>Send download limit</Name><On id="250">group</On><Type>execute</Type></Action>
    <Action id="251"><Name>Send download switch</Name><On id="251">group</On><Type>execute</Type></Action>
    <Action id="252"><Name>Send upload limit</Name><On id="252">group</On><Type>execute</Type></Action>
    <Action id="253"><Name>Send upload switch</Name><On id="253">group</On><Type>execute</Type></Action>
  </Actions>

  <Timers>
    <Timer id="1">
      <Name>Fast</Name><Time>10000</Time>
      <Content><Group>1</Group></Content>
    </Timer>
    <Timer id="2">
      <Name>Slow</Name><Time>30000</Time>
      <Content><Group>2</Group></Content>
    </Timer>
  </Timers>
</Protocol>
