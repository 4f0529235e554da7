<Protocol>
  <Name>Findings</Name>
  <Type>virtual</Type>
  <Params>
    <Param id="1"><Name>go</Name><Type>write</Type></Param>
  </Params>
  <QActions>
    <QAction id="1" encoding="javascript" triggers="1" entryPoint="parce">function parse() {}</QAction>
    <QAction id="2" encoding="javascript" triggers="1" entryPoint="not a name">const {a} = {};</QAction>
    <QAction id="3" encoding="javascript" options="precompile">var shared = () => {};</QAction>
    <QAction id="4" encoding="javascript" triggers="1" entryPoint="shared">return;</QAction>
  </QActions>
</Protocol>
