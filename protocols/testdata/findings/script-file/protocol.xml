<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>a</Name><Type>read</Type></Param>
  </Params>
  <QActions>
    <QAction id="1" triggers="1"/>
    <QAction id="2" triggers="1" include="absent.js;..\outside.js">protocol.log("a");</QAction>
  </QActions>
</Protocol>
