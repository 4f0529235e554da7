<Protocol>
  <Name>Meter</Name>
  <Type>http</Type>
  <Params>
    <Param id="1" save="true"><Name>site</Name><Type>read</Type></Param>
    <Param id="2"><Name>limit</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="3"><Name>pin</Name><Type>read</Type><Measurement><Type options="password">string</Type></Measurement></Param>
  </Params>
</Protocol>
