#!/bin/sh
# Installs the defences and the other tools under the given folder. Needs Python 3.11, npm and micromamba.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?usage: install.sh HOME}" && cd "$1"

npm install --silent --prefix node @andersmyrmel/vard@1.2.0
python3 -m venv defences && defences/bin/pip install --quiet --requirement "$here/requirements.txt"

micromamba create --quiet --yes --prefix "$PWD/node24" --channel conda-forge nodejs=24
PATH="$PWD/node24/bin:$PATH" npm install --silent --prefix promptfoo --omit=optional promptfoo@0.126.0 @libsql/linux-x64-gnu@0.5.29
python3 -m venv spikee && spikee/bin/pip install --quiet spikee==0.9.2
python3 -m venv garak && garak/bin/pip install --quiet torch==2.13.0 garak==0.17.1
