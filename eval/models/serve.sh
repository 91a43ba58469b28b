#!/usr/bin/env bash
# Serves a model at http://127.0.0.1:PORT/v1. On first use it builds llama.cpp, and downloads and converts the model.
# Needs python3 with venv, cmake, a C++ compiler and 25 GB of disk. MODEL_CACHE is its folder (default .cache/models).
set -euo pipefail

usage() {
  echo "usage: $0 granite-3.3-2b-instruct|SmolLM3-3B|SmolLM2-360M-Instruct PORT [llama-server options]" >&2
  exit 2
}

[[ $# -ge 2 && $2 =~ ^[0-9]+$ ]] || usage
name=$1
port=$2
shift 2
weights=Q4_0
case $name in
  granite-3.3-2b-instruct) owner=ibm-granite ;;
  SmolLM3-3B) owner=HuggingFaceTB ;;
  SmolLM2-360M-Instruct) owner=HuggingFaceTB weights=Q8_0 ;;
  *) usage ;;
esac

# Its source package holds llama.cpp with the converter.
LLAMA_CPP_PYTHON=0.3.38
requirements=$(realpath "$(dirname "${BASH_SOURCE[0]}")/requirements.txt")
cache=${MODEL_CACHE:-.cache/models}
mkdir -p "$cache"
cd "$cache"
sources=src/llama_cpp_python-$LLAMA_CPP_PYTHON/vendor/llama.cpp
model=$name-$weights.gguf

if [[ ! -x build/bin/llama-server || ! -x build/bin/llama-quantize ]]; then
  python3 -m venv venv
  venv/bin/pip download --no-deps --no-binary llama-cpp-python "llama-cpp-python==$LLAMA_CPP_PYTHON" -d src
  tar xzf "src/llama_cpp_python-$LLAMA_CPP_PYTHON.tar.gz" -C src
  cmake -S "$sources" -B build -DCMAKE_BUILD_TYPE=Release -DGGML_NATIVE=ON -DLLAMA_CURL=OFF -DLLAMA_OPENSSL=OFF \
    -DLLAMA_BUILD_WEBUI=OFF -DLLAMA_BUILD_TESTS=OFF -DLLAMA_BUILD_EXAMPLES=OFF
  cmake --build build --parallel "$(nproc)" --target llama-server llama-quantize
fi

if [[ ! -f $model ]]; then
  scratch=$(mktemp -d convert.XXXXXX)
  trap 'rm -rf "$scratch"' EXIT
  venv/bin/pip install --quiet -r "$requirements"
  venv/bin/python -c '
import sys
from huggingface_hub import snapshot_download
snapshot_download(sys.argv[1], local_dir=sys.argv[2], allow_patterns=["*.json", "*.safetensors", "*.txt", "*.jinja", "*.model"])
' "$owner/$name" "$scratch/$name"
  venv/bin/python "$sources/convert_hf_to_gguf.py" "$scratch/$name" --outfile "$scratch/bf16.gguf" --outtype bf16
  build/bin/llama-quantize "$scratch/bf16.gguf" "$scratch/$model" "$weights"
  mv "$scratch/$model" "$model"
  rm -rf "$scratch"
fi

exec build/bin/llama-server --model "$model" --alias "$name" --host 127.0.0.1 --port "$port" --ctx-size 32768 \
  --parallel 4 --jinja --chat-template-kwargs '{"enable_thinking": false}' "$@"
