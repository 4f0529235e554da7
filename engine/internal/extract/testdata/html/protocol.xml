<Protocol>
  <Name>html</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>title</Name><Type>read</Type><Extract from="1" html="//title"/></Param>
    <Param id="11"><Name>mode</Name><Type>read</Type><Extract from="1" html="//th[.='Mode']/following-sibling::td"/></Param>
    <Param id="12"><Name>withoutBody</Name><Type>read</Type><Extract from="1" html="//table/tr/TD"/></Param>
    <Param id="100"><Name>channels</Name><Type>array</Type><Extract from="1" html="//table[@id='ch']//tr[td]"/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/></ArrayOptions></Param>
    <Param id="101"><Name>id</Name><Type>read</Type><Extract html="td[1]"/></Param>
    <Param id="102"><Name>level</Name><Type>read</Type><Extract html="td[2]"/></Param>
  </Params>
</Protocol>
