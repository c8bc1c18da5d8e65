# shellcheck shell=bash
# inputs: testdata/e2e/signing/servers/go.mod
# Sigstore's own servers. Their module starts from the main module's versions, so that the two share the build cache.
servers=(go -C testdata/e2e/signing/servers build -ldflags=-w)
"${servers[@]}" -o "$PASSMCP_TOOLS/bin/" github.com/sigstore/fulcio github.com/sigstore/timestamp-authority/v2/cmd/timestamp-server
"${servers[@]}" -o "$PASSMCP_TOOLS/bin/rekor-server" github.com/sigstore/rekor-tiles/v2/cmd/rekor-server/posix
