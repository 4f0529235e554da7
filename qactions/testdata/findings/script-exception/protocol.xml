<Protocol>
  <Name>Findings</Name>
  <Type>virtual</Type>
  <Params>
    <Param id="1"><Name>go</Name><Type>write</Type></Param>
    <Param id="2"><Name>mapped</Name><Type>read</Type><Interprete><Type>double</Type>
      <Exceptions><Exception id="1" value="9999"><Display>Off</Display><Value>-1</Value></Exception></Exceptions></Interprete></Param>
    <Param id="3"><Name>same</Name><Type>read</Type><Interprete><Type>double</Type>
      <Exceptions><Exception id="1" value="-1.0"><Display>Off</Display><Value>-1</Value></Exception></Exceptions></Interprete></Param>
    <Param id="4"><Name>word</Name><Type>read</Type><Interprete><Type>double</Type>
      <Exceptions><Exception id="1" value="n/a"><Display>Off</Display><Value>-1</Value></Exception></Exceptions></Interprete></Param>
  </Params>
  <QActions>
    <QAction id="1" encoding="javascript" triggers="1"><![CDATA[
      protocol.getParameters(["mapped", "same", "word"]);
      protocol.setParameters({ mapped: 1, same: 1, word: 1 });
      protocol.isEmpty("mapped");
    ]]></QAction>
  </QActions>
</Protocol>
