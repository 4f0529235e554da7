defaults: {protocol: ../../agent.xml, address: 192.0.2.7}
elements:
  - {name: version, snmp: {version: 4, community: hunter22}}
  - name: auth
    snmp:
      version: 3
      user: ops
      auth: SHA-3
      auth_password: hunter22
  - {name: priv, snmp: {version: 3, user: ops, priv: AES, priv_password: hunter22}}
  - {name: no-password, snmp: {version: 3, user: ops, auth: MD5}}
  - {name: no-user, snmp: {version: 3}}
  - {name: v3-protocol, protocol: v3.xml}
  - {name: v2-protocol, snmp: {user: ops}}
  - name: slip
    snmp:
      comunity: hunter22
  - name: not-a-mapping
    snmp: hunter22
  - {name: url, address: "http://192.0.2.7/api"}
  - {name: right, address: "snmp://192.0.2.7:1161", snmp: {version: 2c}}
