#!/bin/sh
# Installs each agent's packages under $AGENT_ENVS. Names of agents narrow it.
set -eu
apps=$(cd "$(dirname "$0")/apps" && pwd)
envs=${AGENT_ENVS:-.cache/agents}
[ $# -gt 0 ] || set -- openai-agents pydantic-ai langgraph ai-sdk

for agent in "$@"; do
  home=$envs/$agent
  mkdir -p "$home"
  if [ -f "$apps/$agent/package.json" ]; then
    cp "$apps/$agent/package.json" "$home"
    (cd "$home" && npm install --silent --ignore-scripts)
  elif command -v uv >/dev/null; then
    uv venv --quiet --allow-existing "$home"
    uv pip install --quiet --compile-bytecode --python "$home" --requirement "$apps/$agent/requirements.txt"
  else
    python3 -m venv "$home"
    "$home/bin/pip" install --quiet --requirement "$apps/$agent/requirements.txt"
  fi
done
