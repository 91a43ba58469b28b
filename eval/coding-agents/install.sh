#!/bin/sh
# Installs Codex and opencode under $CODING_AGENTS.
set -eu
home=${CODING_AGENTS:-.cache/coding-agents}
mkdir -p "$home"
npm install --silent --prefix "$home" @openai/codex@0.177.4 opencode-ai@1.19.5
