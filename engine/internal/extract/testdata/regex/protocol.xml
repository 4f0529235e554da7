<Protocol>
  <Name>regex</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type></Param>
    <Param id="10"><Name>active</Name><Type>read</Type><Extract from="1" regex="(?m)^Active: (\d+)$"/></Param>
    <Param id="11"><Name>version</Name><Type>read</Type><Extract from="1" regex="Version: (.*)"/></Param>
    <Param id="12"><Name>whole</Name><Type>read</Type><Extract from="1" regex="\d+\.\d+"/></Param>
    <Param id="13"><Name>optional</Name><Type>read</Type><Extract from="1" regex="Active(ly)?"/></Param>
    <Param id="14"><Name>ending</Name><Type>read</Type><Extract from="1" regex="\d(\r?\n)"/></Param>
    <Param id="100"><Name>ports</Name><Type>array</Type><Extract from="1" regex="(?m)^port .*"/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/></ArrayOptions></Param>
    <Param id="101"><Name>id</Name><Type>read</Type><Extract regex="^port (\d+)"/></Param>
    <Param id="102"><Name>state</Name><Type>read</Type><Extract regex="(up|down)$"/></Param>
    <Param id="200"><Name>fans</Name><Type>array</Type><Extract from="1" regex="&lt;li&gt;(.*?)&lt;/li&gt;"/>
      <ArrayOptions index="0"><ColumnOption idx="0" pid="201"/><ColumnOption idx="1" pid="202"/></ArrayOptions></Param>
    <Param id="201"><Name>fan</Name><Type>read</Type><Extract regex="^\w+"/></Param>
    <Param id="202"><Name>rpm</Name><Type>read</Type><Extract regex="=(\d+)"/></Param>
  </Params>
</Protocol>
