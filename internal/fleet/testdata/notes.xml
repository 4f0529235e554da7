<Protocol>
  <Name>Notes</Name>
  <Version>1</Version>
  <Type>virtual</Type>
  <Params>
    <Param id="1" save="true"><Name>site</Name><Type>read</Type></Param>
    <Param id="2" setter="true"><Name>site</Name><Type>write</Type></Param>
    <Param id="3"><Name>toggle</Name><Type>write</Type></Param>
    <Param id="100"><Name>notes</Name><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="101" options=";save"/>
        <ColumnOption idx="1" pid="102" options=";save"/>
      </ArrayOptions>
    </Param>
    <Param id="101"><Name>id</Name><Type>read</Type></Param>
    <Param id="102"><Name>count</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
  </Params>
  <QActions>
    <QAction id="1" encoding="javascript" triggers="3">
      const key = protocol.getParameter(3);
      if (protocol.exists("notes", key)) protocol.deleteRow("notes", key);
      else protocol.addRow("notes", [key, 18446744073709551615n]);
    </QAction>
  </QActions>
</Protocol>
