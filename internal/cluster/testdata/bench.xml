<Protocol>
  <Name>Bench</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>f0</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="f0"/></Param>
    <Param id="11"><Name>f1</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="f1"/></Param>
    <Param id="12"><Name>f2</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="f2"/></Param>
    <Param id="13"><Name>f3</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="f3"/></Param>
    <Param id="14"><Name>f4</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="f4"/></Param>
    <Param id="15"><Name>f5</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="f5"/></Param>
    <Param id="16"><Name>f6</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="f6"/></Param>
    <Param id="17"><Name>f7</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="f7"/></Param>
    <Param id="18"><Name>f8</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="f8"/></Param>
    <Param id="19"><Name>f9</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract from="1" json="f9"/></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request verb="GET" url="/status"/><Response><Content pid="1"/></Response></Connection></Session>
  </HTTP>
  <Groups><Group id="1"><Name>poll</Name><Type>poll</Type><Content><Session>1</Session></Content></Group></Groups>
  <Timers><Timer id="1"><Name>poll</Name><Time>1000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>
