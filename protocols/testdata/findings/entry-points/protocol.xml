<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>a</Name><Type>read</Type></Param>
  </Params>
  <QActions>
    <QAction id="1" triggers="1" entryPoint="a;b">function a() {} function b() {}</QAction>
  </QActions>
</Protocol>
