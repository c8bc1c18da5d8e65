# Builds every package into dist/ and uploads nothing; the Release workflow does that. See docs/install.md.
version: 2
project_name: passmcp

before:
  hooks:
    - .ci/packages/prepare {{ .Version }}

builds:
  - main: ./cmd/passmcp
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=false]
    ldflags: -s -w -buildid= -X github.com/passmcp/passmcp-action/internal/version.release={{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: passmcp_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - { src: .ci/packages/build/completions/*, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb, rpm]
    description: &description Check that an MCP server is safe for agents to rely on
    homepage: &homepage "{{ trimsuffix .GitURL \".git\" }}"
    maintainer: passmcp-action
    license: Apache-2.0
    section: devel
    mtime: "{{ .CommitDate }}"
    recommends: [ca-certificates]
    contents:
      - { src: .ci/packages/build/completions/passmcp.bash, dst: /usr/share/bash-completion/completions/passmcp }
      - { src: .ci/packages/build/completions/passmcp.fish, dst: /usr/share/fish/vendor_completions.d/passmcp.fish }
      - { src: .ci/packages/build/completions/passmcp.zsh, dst: /usr/share/zsh/vendor-completions/_passmcp, packager: deb }
      - { src: .ci/packages/build/completions/passmcp.zsh, dst: /usr/share/zsh/site-functions/_passmcp, packager: rpm }
      - { src: LICENSE, dst: /usr/share/doc/passmcp/copyright, packager: deb }
      - { src: LICENSE, dst: /usr/share/licenses/passmcp/LICENSE, packager: rpm, type: license }

brews:
  - description: *description
    homepage: *homepage
    license: Apache-2.0
    skip_upload: true
    repository: { name: homebrew-tap }
    extra_install: |
      bash_completion.install "completions/passmcp.bash" => "passmcp"
      zsh_completion.install "completions/passmcp.zsh" => "_passmcp"
      fish_completion.install "completions/passmcp.fish"
    test: assert_match "acme-crm", shell_output("#{bin}/passmcp demo")

aurs:
  - description: *description
    homepage: *homepage
    license: Apache-2.0
    skip_upload: true
    package: |-
      install -Dm755 passmcp "$pkgdir/usr/bin/passmcp"
      install -Dm644 LICENSE "$pkgdir/usr/share/licenses/passmcp-bin/LICENSE"
      install -Dm644 completions/passmcp.bash "$pkgdir/usr/share/bash-completion/completions/passmcp"
      install -Dm644 completions/passmcp.zsh "$pkgdir/usr/share/zsh/site-functions/_passmcp"
      install -Dm644 completions/passmcp.fish "$pkgdir/usr/share/fish/vendor_completions.d/passmcp.fish"

sboms:
  - artifacts: binary
    documents: ["passmcp_{{ .Version }}_{{ .Os }}_{{ .Arch }}.cdx.json"]
    env: ["SOURCE_DATE_EPOCH={{ .CommitTimestamp }}"]
    cmd: sh
    args: [-c, "../.ci/packages/build/passmcp sbom '$artifact' >'$document'"]

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: .ci/packages/passmcp.nix

changelog:
  disable: true
