replies:
  - snmp: server.snmprec

tests:
  - name: reads processors, memory without caches, and disks
    steps:
      - poll: true
        expect:
          values: {uptime: 86400, processes: 140, processorUsage: 22.5, memorySize: 8192, memoryUsed: 2048, memoryUsage: 25, swapUsage: 25}
          rows:
            disks:
              - {diskName: /, diskSize: 100, diskUsed: 50, diskFree: 50, diskUsage: 50}
          alarms: []

  - name: reads a Windows drive whose size overflows the signed count
    replies:
      - oids:
          1.3.6.1.2.1.25.2.3.1.3.31: 'C:\ Label:System  Serial Number 4711'
          1.3.6.1.2.1.25.2.3.1.5.31: -2147483648
          1.3.6.1.2.1.25.2.3.1.6.31: 1073741824
    steps:
      - poll: true
        expect:
          rows:
            disks:
              - {diskName: 'C:\', diskSize: 8192, diskUsage: 50}

  - name: a file system that is always full is no disk
    replies:
      - oids: {1.3.6.1.2.1.25.2.3.1.3.32: "devfs: dev file system, mounted on: /dev", 1.3.6.1.2.1.25.2.3.1.5.32: 1, 1.3.6.1.2.1.25.2.3.1.6.32: 1}
    steps:
      - poll: true
        expect:
          rows: {disks: [{diskName: /}]}
          alarms: []

  - name: busy processors, and full memory and disks, raise alarms
    replies:
      - oids:
          1.3.6.1.2.1.25.3.3.1.2.196608: 100
          1.3.6.1.2.1.25.3.3.1.2.196609: 96
          1.3.6.1.2.1.25.2.3.1.6.1: 8300000
          1.3.6.1.2.1.25.2.3.1.6.6: 100
          1.3.6.1.2.1.25.2.3.1.6.7: 100
          1.3.6.1.2.1.25.2.3.1.6.31: 26000000
    steps:
      - poll: true
        expect:
          alarms:
            - {parameter: processorUsage, severity: warning}
            - {parameter: memoryUsage, severity: major}
            - {parameter: diskUsage, key: /, severity: critical}

  - name: a silent host keeps its values, and they are stale
    steps:
      - poll: true
      - replies: [{fault: timeout}]
        wait: 10m
        expect:
          errors: [timeout]
          stale: [processorUsage, memoryUsage, disks]
          alarms: [{severity: timeout}]

  - name: an agent that hides the MIB raises an alarm
    replies:
      - oids: {1.3.6.1.2.1.25: null}
    steps:
      - poll: true
        expect:
          values: {processorUsage: null, memoryUsage: null}
          alarms: [{parameter: storageCount, severity: major}]
