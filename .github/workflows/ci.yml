name: CI

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions: {}

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    name: Tests, linters and the end-to-end suite
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    # The suite wants Debian, and makes network namespaces and containers of its own.
    container:
      image: golang:1.26.6-trixie@sha256:b75d466dd608587fd66cca705a307ba65b889827d06ad61d6a75f0482b51b7c7
      options: --privileged
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      - run: .ci/run

  action:
    name: The Action on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with:
          go-version-file: go.mod
      - run: go build -o dist/ ./cmd/passmcp
      - id: passmcp
        uses: ./
        with:
          image: ""
          server-command: dist/passmcp demo --serve 127.0.0.1:8080
          endpoint: http://127.0.0.1:8080/mcp
          fail: false
          comment: false
          compare: "off"
          upload-sarif: false
      - name: The flawed demo server fails the gate
        run: test "$CODE" = 2
        env:
          CODE: ${{ steps.passmcp.outputs.exit-code }}
