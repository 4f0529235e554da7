# `goreleaser release --snapshot --clean` builds the archives into dist/ and publishes nothing.
version: 2
project_name: pollux
builds:
  - main: ./cmd/pollux
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true] # the go command then takes --version from the tag
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CHANGELOG.md, docs, examples]
checksum:
  name_template: checksums.txt
changelog:
  disable: true # CHANGELOG.md is written for users
release:
  draft: true
