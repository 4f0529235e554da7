<Protocol><Name>Broken</Name>
