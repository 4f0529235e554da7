<Protocol>
  <Name>Findings</Name>
  <Type>virtual</Type>
  <Params>
    <Param id="1"><Name>go</Name><Type>write</Type></Param>
  </Params>
  <QActions>
    <QAction id="1" encoding="javascript" triggers="1">let = = 1;</QAction>
    <QAction id="2" encoding="javascript" triggers="1"><![CDATA[
      const a = 1;
      const a = 2;
    ]]></QAction>
    <QAction id="3" encoding="javascript" triggers="1">if (true) {</QAction>
    <QAction id="4" encoding="javascript" triggers="1">}); (function () {</QAction>
    <QAction id="5" encoding="javascript" triggers="1">with (protocol) log(1);</QAction>
    <QAction id="6" encoding="javascript" triggers="1" include="broken.js">return;</QAction>
    <QAction id="7" encoding="javascript" triggers="1" include="broken.js">/(/.test("");</QAction>
    <QAction id="8" encoding="javascript" options="precompile">const twice = 2;</QAction>
    <QAction id="9" encoding="javascript" triggers="1" include="clash.js">const twice = "a script may shadow";</QAction>
    <QAction id="10" encoding="javascript" triggers="1">log("x")); more();</QAction>
    <QAction id="11" encoding="javascript" triggers="1">await 1</QAction>
    <QAction id="12" encoding="javascript" triggers="1">const n = await Promise.resolve(1);</QAction>
    <QAction id="13" encoding="javascript" triggers="1">async function f() { await ; }</QAction>
  </QActions>
</Protocol>
