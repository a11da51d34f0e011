#!/usr/bin/env bash
# Makes localhost/writ-jre, a base for the Containerfile, from BusyBox and this machine's JDK.
# No image is pulled.
set -euo pipefail
bash "$(dirname "$0")/podman.sh" "$1"
podman=$1/podman/podman
if "$podman" image exists localhost/writ-jre; then
  exit 0
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root
mkdir -m 755 "$root" "$root/bin" "$root/opt"
mkdir -m 1777 "$root/tmp"
cp /bin/busybox "$root/bin"
for name in sh mkdir chown id; do
  ln -s busybox "$root/bin/$name"
done
"${JAVA_HOME:+$JAVA_HOME/bin/}jlink" --add-modules java.se,jdk.unsupported --output "$root/opt/java"

# The JVM's shared libraries, those that only DuckDB needs, and the UTF-8 locale.
mapfile -t libraries < <(ldd "$root"/opt/java/{bin/java,lib/server/libjvm.so,lib/libzip.so} |
  grep -o '[[:space:]]/[^ ]*' | tr -d '\t ' | grep -v "^$root" | sort -u)
system=$(dirname "$(printf '%s\n' "${libraries[@]}" | grep /libc.so)")
for file in "${libraries[@]}" "$system"/lib{dl.so.2,pthread.so.0,rt.so.1,stdc++.so.6,gcc_s.so.1} /usr/lib/locale/C.utf8; do
  cp --parents --dereference --recursive "$file" "$root"
done

tar -C "$root" -cf "$work/jre.tar" .
"$podman" import --quiet --change 'ENV PATH=/opt/java/bin:/bin' "$work/jre.tar" localhost/writ-jre >/dev/null
