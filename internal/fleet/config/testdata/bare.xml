<Protocol><Name>Bare</Name><Type>virtual</Type></Protocol>
