<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>a</Name><Type>read</Type></Param>
  </Params>
  <QActions>
    <QAction id="1" encoding="csharp" options="precompile">namespace Shared {}</QAction>
    <QAction id="2" encoding="csharp" triggers="1">using System;</QAction>
  </QActions>
</Protocol>
