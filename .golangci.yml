version: "2"

run:
  timeout: 10m

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gosec, intrange, misspell, nilerr, noctx, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [catalogue, cancelled]
    nolintlint:
      allow-unused: true
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        checks-are-pure:
          files: ["**/internal/check/**", "**/internal/probe/observe/**", "**/internal/judge/**", "!$test", "!**/checktest/**"]
          deny:
            - { pkg: "os", desc: checks and observations do no I/O }
            - { pkg: "net$", desc: checks and observations do no I/O }
            - { pkg: "net/http", desc: checks and observations do no I/O; write a status as its number }
            - { pkg: "syscall", desc: checks and observations do no I/O }
            - { pkg: "github.com/passmcp/passmcp-action/internal/probe", desc: data moves from the probes to the checks }
            - { pkg: "github.com/passmcp/passmcp-action/internal/probe/wire", desc: data moves from the probes to the checks }
            - { pkg: "github.com/passmcp/passmcp-action/internal/input/target", desc: checks read the record and nothing else }
            - { pkg: "github.com/passmcp/passmcp-action/internal/report/render", desc: data moves from the checks to the reports }
            - { pkg: "github.com/passmcp/passmcp-action/internal/judge/gate", desc: data moves from the checks to the gate }
        probes-judge-nothing:
          files: ["**/internal/probe/**", "**/internal/probe/wire/**", "**/internal/probe/observe/**", "**/internal/record/**", "!$test"]
          deny:
            - { pkg: "github.com/passmcp/passmcp-action/internal/check", desc: data moves from the probes to the checks }
            - { pkg: "github.com/passmcp/passmcp-action/internal/judge", desc: data moves from the probes to the checks }
            - { pkg: "github.com/passmcp/passmcp-action/internal/report/render", desc: data moves from the probes to the reports }
            - { pkg: "github.com/hashicorp/go-retryablehttp", desc: a retry would hide the fault }
        reports-do-not-probe:
          files: ["**/internal/report/render/**", "**/internal/judge/gate/**", "!$test"]
          deny:
            - { pkg: "github.com/passmcp/passmcp-action/internal/probe", desc: reports are made from results }
            - { pkg: "github.com/passmcp/passmcp-action/internal/probe/wire", desc: reports are made from results }
            - { pkg: "github.com/passmcp/passmcp-action/internal/plan", desc: reports are made from results }
        engine-knows-no-ci:
          files: ["!**/ci/**", "!**/cmd/**", "!$test"]
          deny:
            - { pkg: "github.com/passmcp/passmcp-action/ci", desc: the engine knows nothing of CI }
            - { pkg: "github.com/google/go-github", desc: the engine knows nothing of CI }
        embeddable:
          files: ["**/runner/attestation/**", "**/runner/result/**", "**/internal/judge/rubric/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/passmcp/passmcp-action/runner/result
            - github.com/passmcp/passmcp-action/internal/judge/rubric
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: (_test\.go|harness/.*\.go|checktest/.*\.go)$
        linters: [gosec, noctx]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
