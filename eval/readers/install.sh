#!/bin/sh
# Usage: install.sh FOLDER [open-webui|smolvlm]. Those two take gigabytes, and need a folder each: their libraries clash.
set -eu
python3 -m venv "$1"
"$1/bin/pip" install --quiet pypdf pdfminer.six python-docx docx2txt pillow
case "${2:-}" in
  open-webui) "$1/bin/pip" install --quiet torch==2.13.0 open-webui==0.12.4 ;;
  smolvlm)
    "$1/bin/pip" install --quiet torch==2.13.0 'transformers==4.57.*'
    "$1/bin/hf" download HuggingFaceTB/SmolVLM-256M-Instruct --exclude 'onnx/*'
    ;;
esac
