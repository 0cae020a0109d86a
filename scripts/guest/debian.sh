#!/usr/bin/env bash
# Prepares the guest's files on the host, where it is many times faster than in an emulated machine.
# It is run as root in mount and process namespaces of its own, so nothing that it mounts or starts outlives it.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8

# Lends a root directory /proc and the host's way to the mirrors. debootstrap has made its few devices.
enter() {
  root=$1
  mount -t proc proc "$root/proc"
  touch "$root/etc/hosts"
  for file in /etc/resolv.conf /etc/hosts; do mount --bind "$file" "$root$file"; done
}
leave() { umount "$root"/{proc,etc/resolv.conf,etc/hosts}; }

# bootstrap DIRECTORY SUITE PACKAGE...
bootstrap() {
  debootstrap --variant=minbase "$2" "$1" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
  local mirror
  mirror=$(awk '{ print $2; exit }' "$1/etc/apt/sources.list")
  echo "deb ${DEBIAN_SECURITY_MIRROR:-${mirror%/}-security} $2-security main" >>"$1/etc/apt/sources.list"
  # No package may start its service on the host.
  printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$1/usr/sbin/policy-rc.d"
  enter "$1"
  chroot "$root" apt-get update
  chroot "$root" apt-get install -y --no-install-recommends -o Dpkg::Options::=--force-unsafe-io "${@:3}"
  chroot "$root" apt-get clean
  leave
  rm "$root/usr/sbin/policy-rc.d"
}

# system DIRECTORY PUBLIC_KEY: Debian 13 with both runtimes' packages, which root can reach over ssh.
system() {
  bootstrap "$1" trixie \
    linux-image-cloud-amd64 systemd-sysv dbus udev kmod apparmor openssh-server sudo ca-certificates \
    docker.io docker-cli nodejs npm libnode-dev make g++ ccache python3 \
    bubblewrap slirp4netns nftables iproute2 xvfb x11vnc chromium fonts-liberation curl jq git procps less unzip
  install -D -m 600 "$2" "$1/root/.ssh/authorized_keys"
  echo guest >"$1/etc/hostname"
  echo '127.0.0.1 localhost guest' >"$1/etc/hosts"
  echo 'nameserver 10.0.2.3' >"$1/etc/resolv.conf"
  echo '/dev/vda / ext4 defaults 0 1' >"$1/etc/fstab"
  printf '[Match]\nName=en*\n[Network]\nAddress=10.0.2.15/24\nGateway=10.0.2.2\n' >"$1/etc/systemd/network/guest.network"
  systemctl --root "$1" enable systemd-networkd
}

# image DIRECTORY PACKAGE...: stands in for debian:bookworm-slim, as an archive for `docker load`. The guest has no
# mirror, so the base holds the packages that Conifer's Dockerfile asks for, and names no sources.
image() {
  bootstrap "$1/root" bookworm "${@:2}"
  cd "$1"
  rm -rf root/var/lib/apt/lists/* root/dev/* root/etc/apt/sources.list root/usr/share/{doc,locale,man}/*
  tar -C root -cf layer.tar .
  local digest
  digest=$(sha256sum layer.tar | cut -d' ' -f1)
  cat >config.json <<JSON
{"architecture": "amd64", "os": "linux", "rootfs": {"type": "layers", "diff_ids": ["sha256:$digest"]},
 "config": {"Env": ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"], "Cmd": ["bash"]}}
JSON
  echo '[{"Config": "config.json", "RepoTags": ["debian:bookworm-slim"], "Layers": ["layer.tar"]}]' >manifest.json
  tar -cf base.tar manifest.json config.json layer.tar
  rm -rf --one-file-system root layer.tar
}

# rehearse DIRECTORY MEDIA TARBALL: installs a tarball of MEDIA into the guest's files. That also fills MEDIA with
# npm's cache and the compiler's, from which the booted guest can do the same with no network.
rehearse() {
  enter "$1"
  mount --bind "$2" "$root/media"
  mount --bind /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/ca-certificates.crt"
  cat >"$2/npm.env" <<ENV
export PATH=/usr/lib/ccache:/usr/local/bin:/usr/bin:/usr/sbin CCACHE_DIR=/media/ccache CFLAGS=-O0 CXXFLAGS=-O0 JOBS=max
export npm_config_cache=/media/npm npm_config_registry=$(npm config get registry) npm_config_audit=false
export NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt
ENV
  chroot "$root" env -i HOME=/root bash -c '. /media/npm.env && npm install --global "/media/$0"' "$3"
}

"$@"
