<Protocol>
  <Name>Sets</Name>
  <Params>
    <Param id="1"><Name>stepsPerDecibel</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="2"><Name>gain</Name><Type>read</Type><Interprete><Type>double</Type></Interprete></Param>
    <Param id="3" setter="true">
      <Name>gain</Name><Type>write</Type>
      <Interprete><Type>double</Type><Sequence>factor:id:1</Sequence></Interprete>
      <Display><Range><Low>0</Low><High>12</High></Range></Display>
    </Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/gain?steps={id:3}"/></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
  <Triggers><Trigger id="1"><On id="3">parameter</On><Time>change</Time><Content><Id>1</Id></Content></Trigger></Triggers>
  <Actions><Action id="1"><On id="1">group</On><Type>execute</Type></Action></Actions>
</Protocol>
