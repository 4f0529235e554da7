<Protocol>
  <Name>Limits</Name>
  <Type>virtual</Type>
  <Params>
    <Param id="1"><Name>heat</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Alarm><WaH>70</WaH><CH>60</CH></Alarm></Param>
    <Param id="2"><Name>level</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Alarm><CL>5</CL><MiL>3</MiL></Alarm></Param>
    <Param id="3"><Name>volts</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Alarm><WaL>12</WaL><CH>11</CH></Alarm></Param>
    <Param id="4"><Name>good</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Alarm><CL>1</CL><WaL>2</WaL><WaH>8</WaH><CH>8</CH></Alarm></Param>
    <Param id="5"><Name>state</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Measurement><Type>togglebutton</Type></Measurement><Alarm><WaH>3</WaH><CH>2</CH></Alarm></Param>
  </Params>
</Protocol>
