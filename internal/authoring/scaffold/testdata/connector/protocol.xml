<?xml version="1.0" encoding="utf-8"?>
<!-- An HTTP connector for an imaginary amplifier, with its scripts in C#. -->
<Protocol xmlns="http://www.skyline.be/protocol">
  <Name>Amplifier</Name>
  <Vendor>Example</Vendor>
  <SNMP>auto</SNMP>
  <Type>http</Type>
  <Params>
    <Param id="1"><Name>statusBody</Name><Type>read</Type></Param>
    <Param id="2" level="3"><Name>gain</Name><Type>read</Type></Param>
    <Param id="3"><Name>mute</Name><Type>write</Type></Param>
    <Param id="4"><Name>unmute</Name><Type>write</Type></Param>
  </Params>
  <QActions>
    <QAction id="1" name="Helpers" encoding="csharp" options="precompile"><![CDATA[ public static class Helpers { } ]]></QAction>
    <QAction id="2" name="Parse status" encoding="CSharp" triggers="1"><![CDATA[ public static class QAction { } ]]></QAction>
    <QAction id="3" name="Buttons" encoding="csharp" triggers="3;4" entryPoint="Buttons.Mute;Unmute"/>
  </QActions>
  <HTTP>
    <Session id="1"><Connection id="1"><Request verb="GET" url="status"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Type>poll</Type><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>10000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>
