function Read(protocol) { protocol.log(shout("read")); }
