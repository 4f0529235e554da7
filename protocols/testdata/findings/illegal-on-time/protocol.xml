<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="1"><Name>a</Name><Type>read</Type></Param>
  </Params>
  <Triggers>
    <Trigger id="1"><On id="1">parameter</On><Time>after</Time><Type>action</Type><Content></Content></Trigger>
  </Triggers>
</Protocol>
