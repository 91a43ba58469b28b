#!/bin/sh
# Installs the reference filesystem and fetch servers under the given folder.
set -eu
mkdir -p "$1" && cd "$1"

npm install --silent --prefix . @modelcontextprotocol/server-filesystem@2026.8.31
python3 -m venv py && py/bin/pip install --quiet mcp-server-fetch==2026.10.24
