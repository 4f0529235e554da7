<icecast>
  <hostname>localhost</hostname>
  <listen-socket><bind-address>127.0.0.1</bind-address><port>{{.Port}}</port></listen-socket>
  <limits><source-timeout>60</source-timeout></limits>
  <authentication>
    <source-password>on-the-air</source-password>
    <admin-user>admin</admin-user>
    <admin-password>open-sesame</admin-password>
  </authentication>
  <mount type="normal"><mount-name>/small</mount-name><fallback-mount>/live</fallback-mount></mount>
  <paths><logdir>{{.Dir}}</logdir><webroot>{{.Dir}}</webroot><adminroot>{{.Dir}}</adminroot></paths>
  <logging><accesslog>-</accesslog><errorlog>-</errorlog></logging>
</icecast>
