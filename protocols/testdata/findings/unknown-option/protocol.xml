<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>pin</Name><Type>read</Type><Measurement><Type options="pasword">string</Type></Measurement></Param>
  </Params>
</Protocol>
