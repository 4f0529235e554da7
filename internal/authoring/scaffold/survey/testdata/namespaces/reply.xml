<?xml version="1.0" encoding="UTF-8"?>
<s:Envelope xmlns:s="urn:soap" xmlns="urn:device" xmlns:x="urn:extra">
  <s:Body>
    <Status x:mode="live">
      <Temperature unit="C">41.5</Temperature>
      <x:Site>
        Liège
      </x:Site>
      <Inputs><Input><Name>SDI 1</Name></Input></Inputs>
      <Card slot="1"><Port id="1">up</Port><Port id="2">down</Port></Card>
      <Card slot="2"><Port id="1">up</Port></Card>
      <Log>started</Log><Log>started</Log>
    </Status>
  </s:Body>
</s:Envelope>
