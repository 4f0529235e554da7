<Protocol>
  <Name>Values</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="2"><Name>octets</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="octets"/></Param>
    <Param id="3"><Name>label</Name><Type>read</Type><Extract from="1" json="label"/></Param>
    <Param id="4">
      <Name>level</Name><Type>read</Type>
      <Interprete>
        <Type>double</Type><Sequence>div:10</Sequence>
        <Exceptions><Exception id="1" value="n/a"><Display>No signal</Display><Value>-999</Value></Exception></Exceptions>
      </Interprete>
      <Display><Units>dB</Units><Decimals>1</Decimals></Display>
      <Extract from="1" json="level"/>
    </Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="/status"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Time>10000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>
