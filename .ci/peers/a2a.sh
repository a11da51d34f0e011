#!/bin/sh
# Installs the official A2A SDK for JavaScript into FOLDER/a2a, for the tests of -Pinterop. Needs Node 20 and npm.
set -eu
folder="${1:?usage: a2a.sh FOLDER}/a2a"
packages="@a2a-js/sdk@1.3.0 express@5.3.0"

[ "$(cat "$folder/installed" 2>/dev/null)" = "$packages" ] && exit 0
mkdir -p "$folder"
# shellcheck disable=SC2086 # One word for each package.
npm install --prefix "$folder" --ignore-scripts --no-package-lock --no-audit --no-fund --save-exact $packages
echo "$packages" > "$folder/installed"
