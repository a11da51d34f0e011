#!/usr/bin/env bash
# Installs Debian's Podman, and writes to FOLDER/podman a `podman` command with storage of its own
# and `image`, the digest of a BusyBox image that is made here. No image is pulled.
set -euo pipefail
mkdir -p "$1/podman"
home=$(cd "$1/podman" && pwd)

packages=(podman runc busybox-static)
if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>/dev/null | grep -cx installed) != "${#packages[@]}" ]]; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi

# These settings work inside another container or a small VM: no systemd, no overlay file system,
# hybrid cgroups, and no right to raise resource limits.
cat >"$home/containers.conf" <<CONF
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
CONF

# The run folder holds sockets, so its path must be short.
cat >"$home/podman" <<COMMAND
#!/bin/sh
CONTAINERS_CONF='$home/containers.conf' exec /usr/bin/podman --storage-driver vfs \\
  --root '$home/storage' --runroot '/tmp/writ-podman-$(cksum <<<"$home" | cut -d' ' -f1)' "\$@"
COMMAND
chmod +x "$home/podman"

if [[ ! -s $home/image ]] || ! "$home/podman" image exists "$(<"$home/image")"; then
  root=$(mktemp -d)
  trap 'rm -rf "$root"' EXIT
  chmod 755 "$root"
  mkdir "$root/bin" "$root/open"
  chmod 777 "$root/open" # Only a read-only root keeps a program from writing here.
  cp /bin/busybox "$root/bin"
  for name in $(/bin/busybox --list | grep -vx busybox); do
    ln -s busybox "$root/bin/$name"
  done
  tar -C "$root" -cf "$home/busybox.tar" .
  "$home/podman" import --quiet "$home/busybox.tar" localhost/writ-busybox >/dev/null
  "$home/podman" image inspect --format 'localhost/writ-busybox@{{.Digest}}' localhost/writ-busybox >"$home/image"
fi
