#!/bin/sh
# Installs conda-forge's Temporal command line, which holds the development server, under FOLDER/temporal.
set -eu

folder="${1:?Usage: temporal.sh FOLDER}/temporal"
version=1.7.0

if ls "$folder"/conda-meta/temporalio-cli-"$version"-*.json >/dev/null 2>&1; then
  exit 0
fi
if ! command -v micromamba >/dev/null; then
  echo "Install micromamba, which fetches Temporal $version from conda-forge." >&2
  exit 2
fi
micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "temporalio-cli=$version"
