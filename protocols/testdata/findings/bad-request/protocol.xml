<Protocol>
  <Name>Broken</Name>
  <Type>virtual</Type>
  <Params>
    <Param id="1"><Name>a</Name><Type>read</Type></Param>
  </Params>
  <HTTP>
    <Session id="1"><Connection id="1"><Request url="ftp://127.0.0.1/a"/></Connection></Session>
    <Session id="2"><Connection id="1"><Request><Headers><Header key="Accept:">*/*</Header></Headers></Request></Connection></Session>
    <Session id="3"><Connection id="1"><Request verb="POST"><Data>a</Data></Request></Connection></Session>
    <Session id="4"><Connection id="1"><Request verb="PUT"><Data>{"a": {id:1}}</Data></Request><Response><Expect regex="(ok"/></Response></Connection></Session>
  </HTTP>
  <Groups>
    <Group id="1"><Content><Session>1</Session><Session>2</Session><Session>3</Session><Session>4</Session></Content></Group>
  </Groups>
  <Timers>
    <Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer>
  </Timers>
</Protocol>
