<Protocol>
  <Name>Switch</Name>
  <Version>1.0</Version>
  <Display defaultPage="General" pageOrder="General;Ports"/>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10" trending="true">
      <Name>level</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Extract from="1" json="level"/>
      <Display><RTDisplay>true</RTDisplay><Units>dB</Units><Positions><Position><Page>Ports</Page><Row>2</Row><Column>1</Column></Position></Positions></Display>
      <Alarm><Monitored>true</Monitored><WaH>60</WaH></Alarm>
    </Param>
    <Param id="20"><Name>counter</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="21" setter="true"><Name>counter</Name><Type>write</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="30"><Name>pin</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="31" setter="true">
      <Name>pin</Name><Type>write</Type><Interprete><Type>double</Type></Interprete>
      <Measurement><Type options="password">string</Type></Measurement>
    </Param>
    <Param id="40">
      <Name>refresh</Name><Type>write</Type>
      <Display><RTDisplay>true</RTDisplay><Positions><Position><Page>General</Page><Row>0</Row><Column>0</Column></Position></Positions></Display>
      <Measurement><Type>button</Type><Discreets><Discreet><Display>Refresh</Display><Value>now</Value></Discreet></Discreets></Measurement>
    </Param>
    <Param id="50"><Name>addPort</Name><Type>write</Type></Param>
    <Param id="51"><Name>deletePort</Name><Type>write</Type></Param>

    <Param id="100">
      <Name>ports</Name><Type>array</Type>
      <ArrayOptions index="0" onAdd="50" onDelete="51">
        <ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/><ColumnOption idx="2" pid="103"/>
      </ArrayOptions>
      <Extract from="1" json="ports"/>
    </Param>
    <Param id="101"><Name>id</Name><Type>read</Type><Extract json="id"/></Param>
    <Param id="102"><Name>label</Name><Type>read</Type><Extract json="label"/></Param>
    <Param id="103">
      <Name>speed</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract json="speed"/>
      <Display><Units>Mb/s</Units></Display>
    </Param>
    <Param id="112" setter="true"><Name>label</Name><Type>write</Type></Param>
    <Param id="113" setter="true">
      <Name>speed</Name><Type>write</Type><Interprete><Type>double</Type></Interprete>
      <Display><Range><Low>10</Low><High>1000</High></Range></Display>
    </Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request verb="GET" url="/status"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Name>poll</Name><Type>poll</Type><Content><Session>1</Session></Content></Group></Groups>
  <Triggers>
    <Trigger id="1"><On id="40">parameter</On><Time>change</Time><Type>action</Type><Content><Id>1</Id></Content></Trigger>
  </Triggers>
  <Actions><Action id="1"><On id="1">group</On><Type>execute</Type></Action></Actions>
  <QActions>
    <QAction id="1" encoding="javascript" triggers="50">protocol.addRow(100, JSON.parse(protocol.getParameter(50)));</QAction>
    <QAction id="2" encoding="javascript" triggers="51">protocol.deleteRow(100, protocol.getParameter(51));</QAction>
  </QActions>
</Protocol>
