#!/bin/sh
# Installs the range's applications, and with --peers the other tools, under the given folder.
set -eu
apps=$(cd "$(dirname "$0")/apps" && pwd)
mkdir -p "$1/node" && cd "$1"

cp "$apps/node/package.json" node/ && (cd node && npm install --silent)
python3 -m venv defences && defences/bin/pip install --quiet --requirement "$apps/python/requirements.txt"
[ "${2:-}" = --peers ] || exit 0

micromamba create --quiet --yes --prefix "$PWD/node24" --channel conda-forge nodejs=24
PATH="$PWD/node24/bin:$PATH" npm install --silent --prefix promptfoo --omit=optional promptfoo@0.126.0 @libsql/linux-x64-gnu@0.5.29
python3 -m venv spikee && spikee/bin/pip install --quiet spikee==0.9.2
python3 -m venv garak && garak/bin/pip install --quiet torch==2.13.0 garak==0.17.1
