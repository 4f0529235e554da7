<Protocol>
  <Name>Sensor</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10" trending="true"><Name>level</Name><Type>read</Type>
      <Interprete><Type>double</Type><DefaultValue>20</DefaultValue>
        <Exceptions>
          <Exception id="1" value="off"><Display>Off</Display><Value>-98</Value></Exception>
          <Exception id="2" value="broken"><Display>Broken</Display><Value>-99</Value></Exception>
        </Exceptions>
      </Interprete>
      <Display><Units>dB</Units></Display>
      <Extract from="1" json="level"/>
      <Alarm><Monitored>true</Monitored><CL>0</CL><MaL>$-99</MaL><WaL>10</WaL><WaH>50</WaH><MiH>60</MiH><MaH>70</MaH><CH>80</CH></Alarm>
    </Param>
    <Param id="11"><Name>mode</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Measurement><Type>discreet</Type><Discreets>
        <Discreet><Display>Main</Display><Value>0</Value></Discreet>
        <Discreet><Display>Backup</Display><Value>1</Value></Discreet>
        <Discreet><Display>Failed</Display><Value>2</Value></Discreet>
        <Discreet><Display>Test</Display><Value>3</Value></Discreet>
      </Discreets></Measurement>
      <Extract from="1" json="mode"/>
      <Alarm><Monitored>true</Monitored><MiH>1;2</MiH><CH>2</CH></Alarm>
    </Param>
    <Param id="12"><Name>label</Name><Type>read</Type><Extract from="1" json="label"/>
      <Alarm><Monitored>false</Monitored><MaH>fault</MaH></Alarm>
    </Param>
    <Param id="100"><Name>ports</Name><Type>array</Type>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/><ColumnOption idx="2" pid="103"/>
        <NamingFormat>,103</NamingFormat></ArrayOptions>
      <Extract from="1" json="ports"/>
    </Param>
    <Param id="101"><Name>port</Name><Type>read</Type><Extract json="id"/></Param>
    <Param id="102" trending="true"><Name>errors</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Extract json="errors"/>
      <Alarm><Monitored>true</Monitored><MaH>5</MaH></Alarm>
    </Param>
    <Param id="103"><Name>name</Name><Type>read</Type><Extract json="name"/></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request verb="GET" url="/status"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>
