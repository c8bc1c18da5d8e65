# For "include: remote". Set MCP_ENDPOINT, or any PASSMCP_ variable of docs/gitlab.md.
variables:
  PASSMCP_IMAGE: "" # release pin
  PASSMCP_REPORT_DIR: passmcp-report

# It has no rules, so it runs in the pipelines that the project already has, and starts no others.
mcp-diagnostic:
  stage: test
  image:
    name: $PASSMCP_IMAGE
    entrypoint: [""]
  timeout: 15m
  inherit:
    default: [tags]
  script:
    - command -v passmcp >/dev/null || { echo "set PASSMCP_IMAGE to an image that holds passmcp"; exit 1; }
    - passmcp ci
  artifacts:
    when: always
    expire_in: 30 days
    paths:
      - $PASSMCP_REPORT_DIR
    reports:
      junit: $PASSMCP_REPORT_DIR/report.junit.xml
      codequality: $PASSMCP_REPORT_DIR/gl-code-quality-report.json
      sast: $PASSMCP_REPORT_DIR/gl-sast-report.json
      dotenv: $PASSMCP_REPORT_DIR/passmcp.env
