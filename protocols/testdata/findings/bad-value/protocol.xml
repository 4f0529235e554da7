<Protocol>
  <Name>Broken</Name>
  <Params>
    <Param id="one"><Name>a</Name><Type>read</Type></Param>
    <Param id="2"><Name>b</Name><Type>raed</Type></Param>
    <Param id="3"><Name>c</Name><Type>read</Type><Interprete><Type>double</Type><DefaultValue>1,5</DefaultValue></Interprete></Param>
    <Param id="4"><Name>d</Name><Type>read</Type><Interprete><Type>double</Type><Sequence>div:0;half</Sequence></Interprete></Param>
    <Param id="5"><Name>e</Name><Type>read</Type><Display><Range><Low>9</Low><High>1</High></Range></Display></Param>
  </Params>
  <HTTP>
    <Session id="1" ignoreTimeout="404,often"><Connection id="1"><Request url="/{id:e}"/></Connection></Session>
    <Session id="2"><Connection id="1"><Request verb="POST"><Data><get/></Data></Request></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1"><Content><Session>1</Session><Session>2</Session></Content></Group>
  </Groups>
  <Triggers>
    <Trigger id="1"><On>protocol</On><Time>after startup</Time><Type>action</Type><Content><Id>1</Id><Id>2</Id></Content></Trigger>
  </Triggers>
  <Actions>
    <Action id="1"><On id="3">parameter</On><Type>explode</Type></Action>
    <Action id="2"><On>protocol</On><Type value="1s">sleep</Type></Action>
  </Actions>
  <Timers>
    <Timer id="1"><Time initial="later">10 s</Time><Content><Group>1</Group></Content></Timer>
  </Timers>
</Protocol>
