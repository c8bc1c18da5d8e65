#!/usr/bin/env bash
# Runs one step of the Action (base, check or publish) with the image's binary, in a container or on the host.
set -euo pipefail
step=$1
action=$(cd "$(dirname "$0")/.." && pwd)
cache=$RUNNER_TEMP/passmcp-$(cksum <<<"$action ${INPUT_IMAGE:-}" | cut -d ' ' -f 1)
binary=$cache/passmcp
[[ $RUNNER_OS != Windows ]] || binary+=.exe
# Every step is given the OIDC variables, and under act every input too. The server under test must find neither.
passmcp=("$binary")
[[ $step != check ]] || passmcp=(env -u ACTIONS_ID_TOKEN_REQUEST_URL -u ACTIONS_ID_TOKEN_REQUEST_TOKEN -u INPUT_GITHUB-TOKEN -u INPUT_SIGNING-KEY "$binary")

die() {
  echo "::error title=passmcp::$1"
  exit 1
}

if [[ ! -x $binary ]]; then
  mkdir -p "$cache"
  if [[ $RUNNER_OS == Linux ]] && docker info >/dev/null 2>&1; then
    if [[ -n ${INPUT_IMAGE:-} ]]; then
      echo "$INPUT_IMAGE" >"$cache/image"
    else
      docker build --quiet --load --iidfile "$cache/image" "$action" >/dev/null || die "the image could not be built"
    fi
    container=$(docker create --quiet "$(<"$cache/image")") || die "the image could not be pulled; check the input image"
    docker cp "$container:/usr/local/bin/passmcp" "$binary"
    docker rm "$container" >/dev/null
  elif command -v go >/dev/null; then
    CGO_ENABLED=0 GOWORK=off GOOS='' GOARCH='' go -C "$action" build -trimpath -buildvcs=false -o "$binary" ./cmd/passmcp
  else
    die "this runner has neither Docker for Linux nor Go; add actions/setup-go before this step"
  fi
fi

launch=$("${passmcp[@]}" ci --step "$step" --plan)
if [[ ! -e $cache/image && ${INPUT_RUNTIME:-} == container ]]; then
  die "runtime is container, but this runner has no Docker for Linux"
elif [[ ! -e $cache/image || $launch == host* ]]; then
  exec "${passmcp[@]}" ci --step "$step"
fi

options=(--rm --network host --user "$(id -u):$(id -g)" --cap-drop ALL --security-opt no-new-privileges --workdir "$PWD" --env HOME=/tmp)
for path in "$GITHUB_WORKSPACE" "$RUNNER_TEMP" "$GITHUB_EVENT_PATH" "$GITHUB_OUTPUT" "$GITHUB_STEP_SUMMARY"; do
  [[ ! -e $path ]] || options+=(--volume "$path:$path")
done
for name in ${launch#container}; do
  options+=(--env "$name")
done
exec docker run "${options[@]}" "$(<"$cache/image")" ci --step "$step"
