name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # .ci/run installs Debian's packages, and the tests configure those servers' versions. Ubuntu's chromium is only a snap.
    container:
      image: debian:12
      options: --init # reaps the children of the processes that tests kill
    steps:
      - name: Install what the base image lacks
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git tzdata
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # The runner's user owns the checkout and the container runs as root, so git and go build would refuse it.
      - name: Trust the checkout
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
          cache-dependency-path: internal/web/console/ui/package-lock.json
      - run: .ci/run
