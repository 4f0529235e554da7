<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>level</Name><Type>read</Type><Type>write</Type></Param>
  </Params>
</Protocol>
