version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    depguard: # imports point one way: see docs/architecture.md
      rules:
        cmd:
          files: ["${base-path}/cmd/**", "!$test"]
          deny:
            - {pkg: github.com/pollux-engine/pollux/engine$, desc: cmd is flags and wiring}
            - {pkg: github.com/pollux-engine/pollux/port, desc: cmd is flags and wiring}
        libraries:
          files: ["${base-path}/engine/**", "${base-path}/drivers/**", "${base-path}/port/**", "${base-path}/protocols/**", "${base-path}/qactions/**", "!$test"]
          deny:
            - {pkg: github.com/pollux-engine/pollux/internal, desc: it lies above the libraries}
          allow: [github.com/pollux-engine/pollux/internal/lib]
          list-mode: lax
        drivers:
          files: ["${base-path}/drivers/**", "!$test", "!**/drivertest/**"]
          deny:
            - {pkg: github.com/pollux-engine/pollux/engine, desc: drivers know only port and protocols}
            - {pkg: github.com/pollux-engine/pollux/qactions, desc: drivers know only port and protocols}
        api:
          files: ["${base-path}/internal/web/**", "!$test"]
          deny:
            - {pkg: github.com/pollux-engine/pollux/internal/cluster, desc: the cluster implements api.Cluster and api.Router}
        qactions:
          files: ["${base-path}/qactions/**"]
          deny:
            - {pkg: github.com/pollux-engine/pollux/drivers, desc: scripts know only protocols}
            - {pkg: github.com/pollux-engine/pollux/engine, desc: scripts know only protocols}
            - {pkg: github.com/pollux-engine/pollux/port, desc: scripts know only protocols}
        protocols:
          files: ["${base-path}/protocols/**", "!$test"]
          deny:
            - {pkg: github.com/pollux-engine/pollux/drivers, desc: drivers add to protocols through its Markup}
            - {pkg: github.com/pollux-engine/pollux/engine, desc: protocols runs nothing}
            - {pkg: github.com/pollux-engine/pollux/port, desc: protocols runs nothing}
            - {pkg: github.com/pollux-engine/pollux/qactions, desc: protocols runs nothing}
        port:
          files: ["${base-path}/port/**"]
          deny:
            - {pkg: github.com/pollux-engine/pollux/drivers, desc: port lies below the drivers}
            - {pkg: github.com/pollux-engine/pollux/engine, desc: port knows only the network}
            - {pkg: github.com/pollux-engine/pollux/protocols, desc: port knows only the network}
            - {pkg: github.com/pollux-engine/pollux/qactions, desc: port knows only the network}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
