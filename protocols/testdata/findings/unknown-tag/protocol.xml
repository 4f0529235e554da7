<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>level</Name><Type>read</Type><Display><Unit>dB</Unit></Display></Param>
    <Param id="2"><Name>mode</Name><Type>read</Type><Colour>red</Colour></Param>
  </Params>
</Protocol>
