<Protocol>
  <Name>Ledger</Name>
  <Type>virtual</Type>
  <Params>
    <Param id="1" save="true"><Name>last</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="2" setter="true"><Name>last</Name><Type>write</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="100"><Name>entries</Name><Type>array</Type>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101" options=";save"/></ArrayOptions></Param>
    <Param id="101"><Name>entry</Name><Type>read</Type></Param>
  </Params>
  <QActions>
    <QAction id="1" encoding="javascript" triggers="2">protocol.addRow("entries", [protocol.getParameter(2)]);</QAction>
  </QActions>
</Protocol>
