<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>level</Name><Type>read</Type></Param>
    <Param id="2"><Name>Level</Name><Type>read</Type></Param>
  </Params>
</Protocol>
