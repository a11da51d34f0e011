#!/bin/sh
# Installs the MCP servers that the interop tests talk to, under FOLDER/mcp. It needs Node 20 and npm.
set -eu

folder="${1:?Usage: mcp.sh FOLDER}/mcp"
packages="
  @modelcontextprotocol/server-everything@2026.8.31
  @modelcontextprotocol/server-filesystem@2026.8.31
  @modelcontextprotocol/server@2.6.0
  @modelcontextprotocol/node@2.1.2"

if [ -f "$folder/installed" ] && [ "$(cat "$folder/installed")" = "$packages" ]; then
  exit 0
fi
mkdir -p "$folder"
cd "$folder"
rm -f installed
echo '{"private": true}' > package.json
# shellcheck disable=SC2086 # One word for each package.
npm install --save-exact --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel=error $packages
printf '%s' "$packages" > installed
