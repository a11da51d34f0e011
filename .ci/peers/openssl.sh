#!/usr/bin/env bash
# OpenSSL makes signing keys and checks an envelope's signature. Tests use the system's, from the PATH.
set -euo pipefail
if ! command -v openssl >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq openssl
fi
