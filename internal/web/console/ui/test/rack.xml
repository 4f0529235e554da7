<?xml version="1.0" encoding="utf-8"?>
<!-- The device of the browser tests. It has no Display pages, on purpose. -->
<Protocol>
  <Name>Test Rack</Name>
  <Params>
    <Param id="10"><Name>reply</Name><Type>read</Type></Param>
    <Param id="100"><Name>label</Name><Type>read</Type><Extract from="10" json="label"/>
      <Alarm><Monitored>true</Monitored><WaH>&lt;script*</WaH></Alarm></Param>
    <Param id="101" trending="true"><Name>level</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Extract from="10" json="level"/><Display><Units>dB</Units></Display>
      <Alarm><Monitored>true</Monitored><WaH>70</WaH><CH>90</CH></Alarm></Param>
    <Param id="102"><Name>counter</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Extract from="10" json="counter"/></Param>
    <Param id="152" setter="true"><Name>counter</Name><Type>write</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="153"><Name>reboot</Name><Type>write</Type><Interprete><Type>double</Type></Interprete>
      <Measurement><Type>button</Type><Discreets><Discreet><Display>Reboot</Display><Value>1</Value></Discreet></Discreets></Measurement></Param>
    <Param id="150"><Name>label</Name><Type>write</Type></Param>
    <Param id="160"><Name>addPort</Name><Type>write</Type></Param>
    <Param id="161"><Name>deletePort</Name><Type>write</Type></Param>
    <Param id="1000"><Name>ports</Name><Type>array</Type><Extract from="10" json="ports"/>
      <ArrayOptions index="0" onAdd="160" onDelete="161"><ColumnOption idx="0" pid="1001"/><ColumnOption idx="1" pid="1002"/><ColumnOption idx="2" pid="1003"/></ArrayOptions></Param>
    <Param id="1001"><Name>port</Name><Type>read</Type><Extract json="id"/></Param>
    <Param id="1002"><Name>alias</Name><Type>read</Type><Extract json="alias"/></Param>
    <Param id="1003"><Name>octets</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract json="octets"/></Param>
    <Param id="1052"><Name>alias</Name><Type>write</Type></Param>
  </Params>
  <HTTP>
    <Session id="1" name="getStatus"><Connection id="1"><Request verb="GET" url="/status"/><Response><Content pid="10"/></Response></Connection></Session>
    <Session id="2" name="putCounter"><Connection id="1"><Request verb="PUT" url="/counter"><Data pid="152"/></Request></Connection></Session>
    <Session id="3" name="postReboot"><Connection id="1"><Request verb="POST" url="/reboot"/></Connection></Session>
    <Session id="4" name="add"><Connection id="1"><Request verb="POST" url="/add"><Data pid="160"/></Request></Connection></Session>
    <Session id="5" name="delete"><Connection id="1"><Request verb="POST" url="/delete"><Data pid="161"/></Request></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1"><Name>poll</Name><Type>poll</Type><Content><Session>1</Session></Content></Group>
    <Group id="2"><Name>writeCounter</Name><Type>poll</Type><Content><Session>2</Session></Content></Group>
    <Group id="3"><Name>writeReboot</Name><Type>poll</Type><Content><Session>3</Session></Content></Group>
    <Group id="4"><Name>addPort</Name><Type>poll</Type><Content><Session>4</Session></Content></Group>
    <Group id="5"><Name>deletePort</Name><Type>poll</Type><Content><Session>5</Session></Content></Group>
  </Groups>
  <Triggers>
    <Trigger id="2"><On id="152">parameter</On><Time>change</Time><Type>action</Type><Content><Id>2</Id></Content></Trigger>
    <Trigger id="3"><On id="153">parameter</On><Time>change</Time><Type>action</Type><Content><Id>3</Id></Content></Trigger>
    <Trigger id="4"><On id="160">parameter</On><Time>change</Time><Type>action</Type><Content><Id>4</Id></Content></Trigger>
    <Trigger id="5"><On id="161">parameter</On><Time>change</Time><Type>action</Type><Content><Id>5</Id></Content></Trigger>
  </Triggers>
  <Actions>
    <Action id="2"><On id="2">group</On><Type>execute</Type></Action>
    <Action id="3"><On id="3">group</On><Type>execute</Type></Action>
    <Action id="4"><On id="4">group</On><Type>execute</Type></Action>
    <Action id="5"><On id="5">group</On><Type>execute</Type></Action>
  </Actions>
  <Timers><Timer id="1"><Name>fast</Name><Time>500</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>
