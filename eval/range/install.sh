#!/bin/sh
# Installs the range's applications under the given folder.
set -eu
apps=$(cd "$(dirname "$0")/apps" && pwd)
mkdir -p "$1/node" && cd "$1"

cp "$apps/node/package.json" node/ && (cd node && npm install --silent)
python3 -m venv defences && defences/bin/pip install --quiet --requirement "$apps/python/requirements.txt"
