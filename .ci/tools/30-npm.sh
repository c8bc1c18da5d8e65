# shellcheck shell=bash
# inputs: testdata/e2e/package-lock.json
mkdir -p "$PASSMCP_TOOLS/npm"
cp testdata/e2e/package.json testdata/e2e/package-lock.json "$PASSMCP_TOOLS/npm"
npm ci --prefix "$PASSMCP_TOOLS/npm" --ignore-scripts --no-audit --no-fund
