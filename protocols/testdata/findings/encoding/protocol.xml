<?xml version="1.0" encoding="klingon"?>
<Protocol>
  <Name>Broken</Name>
</Protocol>
