#!/bin/sh
# Installs the frameworks and their exporters under $SPAN_ENVS.
set -eu
apps=$(cd "$(dirname "$0")/apps" && pwd)
envs=${SPAN_ENVS:-.cache/spans}

mkdir -p "$envs/node"
cp "$apps/package.json" "$envs/node"
(cd "$envs/node" && npm install --silent --ignore-scripts)
python3 -m venv "$envs/python"
"$envs/python/bin/pip" install --quiet --requirement "$apps/requirements.txt"
