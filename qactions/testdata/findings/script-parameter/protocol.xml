<Protocol>
  <Name>Findings</Name>
  <Type>virtual</Type>
  <Params>
    <Param id="1"><Name>go</Name><Type>write</Type></Param>
  </Params>
  <QActions>
    <QAction id="1" encoding="javascript" triggers="1" entryPoint="run"><![CDATA[
      var first = protocol.getParameter(2), other = { exists() {} };
      function run(p) {
        p.setParameters({ GO: 1, 1: 2, "gone": 3, first, [first]: 4 });
        other.exists("not a parameter");
        p.getParameters([1, , `${p.getRow("ports", "key")}`]);
        p.checkTrigger(5);
      }
    ]]></QAction>
  </QActions>
</Protocol>
