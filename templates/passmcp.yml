# A CI/CD component. Tokens are never inputs: set MCP_TOKEN and PASSMCP_GITLAB_TOKEN as masked variables.
spec:
  inputs:
    job-name:
      description: The name of the job.
      default: passmcp
    stage:
      description: The stage of the job.
      default: test
    image:
      description: The image to run. A release sets it to its own, by digest.
      default: "$PASSMCP_IMAGE" # release pin
    endpoint:
      description: The URL of a server.
      default: ""
    targets-file:
      description: A file of targets, one a line, or a TOML file or an MCP client config.
      default: ""
    config:
      description: A passmcp.toml or mcp-posture.toml. With no other target, passmcp.toml is read.
      default: ""
    command:
      description: check for all nine phases, scan for the passive ones, or merge to join the reports of shards.
      default: "check"
      options: [check, scan, merge]
    args:
      description: More flags of check or scan. Quotes are honoured, and nothing is expanded.
      default: ""
    fail-on:
      description: The mildest finding that fails the gate. With error only a target that was not checked fails the job, and with never nothing does.
      default: ""
    min-score:
      description: Also fail a target that scores less.
      default: ""
    policy:
      description: A policy file to gate by.
      default: ""
    baseline:
      description: A lock file that the catalogue is held to.
      default: ""
    only-new:
      description: Gate only on what is new or worse than in that report.
      default: "false"
      options: ["true", "false"]
    report-dir:
      description: The folder for the reports and the evidence.
      default: "passmcp-report"
---
"$[[ inputs.job-name ]]":
  stage: $[[ inputs.stage ]]
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  timeout: 15m
  inherit:
    default: [tags]
  variables:
    PASSMCP_ENDPOINT: "$[[ inputs.endpoint ]]"
    PASSMCP_TARGETS_FILE: "$[[ inputs.targets-file ]]"
    PASSMCP_CONFIG: "$[[ inputs.config ]]"
    PASSMCP_COMMAND: "$[[ inputs.command ]]"
    PASSMCP_ARGS: "$[[ inputs.args ]]"
    PASSMCP_FAIL_ON: "$[[ inputs.fail-on ]]"
    PASSMCP_MIN_SCORE: "$[[ inputs.min-score ]]"
    PASSMCP_POLICY: "$[[ inputs.policy ]]"
    PASSMCP_BASELINE: "$[[ inputs.baseline ]]"
    PASSMCP_ONLY_NEW: "$[[ inputs.only-new ]]"
    PASSMCP_REPORT_DIR: "$[[ inputs.report-dir ]]"
  script:
    - command -v passmcp >/dev/null || { echo "set PASSMCP_IMAGE to an image that holds passmcp"; exit 1; }
    - passmcp ci
  artifacts:
    when: always
    expire_in: 30 days
    paths:
      - $[[ inputs.report-dir ]]
    reports:
      junit: $[[ inputs.report-dir ]]/report.junit.xml
      codequality: $[[ inputs.report-dir ]]/gl-code-quality-report.json
      sast: $[[ inputs.report-dir ]]/gl-sast-report.json
      dotenv: $[[ inputs.report-dir ]]/passmcp.env
