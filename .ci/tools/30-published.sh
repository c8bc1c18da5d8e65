# shellcheck shell=bash
# inputs: testdata/e2e/realservers/published/package-lock.json
# They have a folder of their own, so that their SDK versions do not move those of the rest of the suite.
mkdir -p "$PASSMCP_TOOLS/published"
cp testdata/e2e/realservers/published/package*.json "$PASSMCP_TOOLS/published"
npm ci --prefix "$PASSMCP_TOOLS/published" --ignore-scripts --no-audit --no-fund
