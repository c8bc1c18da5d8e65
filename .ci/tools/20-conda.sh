# shellcheck shell=bash
if ! command -v micromamba >/dev/null; then
  echo "micromamba is needed to install tools from conda-forge: https://mamba.readthedocs.io" >&2
  exit 1
fi
rm -rf "$PASSMCP_TOOLS/conda"
micromamba create -q -y -p "$PASSMCP_TOOLS/conda" -c conda-forge \
  cosign=3 golangci-lint=2.12 act actionlint zizmor gh goreleaser=2 nodejs=22
