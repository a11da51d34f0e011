#!/bin/sh
# Installs Gemini CLI and Codex into FOLDER/harnesses, for the guard's tests of -Pinterop. Needs Node 20 and npm.
set -eu
folder="${1:?usage: harnesses.sh FOLDER}/harnesses"
packages="@google/gemini-cli@0.72.0 @openai/codex@0.177.4"

[ "$(cat "$folder/installed" 2>/dev/null)" = "$packages" ] && exit 0
mkdir -p "$folder"
# shellcheck disable=SC2086 # One word for each package.
npm install --prefix "$folder" --ignore-scripts --no-package-lock --no-audit --no-fund --save-exact $packages
echo "$packages" > "$folder/installed"
