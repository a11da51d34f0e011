#!/bin/sh
# Installs conda-forge's llama.cpp, which holds llama-server, under FOLDER/llama.
set -eu

folder="${1:?Usage: llama.sh FOLDER}/llama"
version=9222

if ls "$folder"/conda-meta/llama.cpp-"$version"-*.json >/dev/null 2>&1; then
  exit 0
fi
if ! command -v micromamba >/dev/null; then
  echo "Install micromamba, which fetches llama.cpp $version from conda-forge." >&2
  exit 2
fi
micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "llama.cpp=$version=cpu*"
