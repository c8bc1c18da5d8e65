# shellcheck shell=bash
packages=(iproute2 libxml2-utils buildah podman runc skopeo busybox-static rsync chromium)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
  as_root=()
  [[ $EUID == 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${packages[@]}"
fi
