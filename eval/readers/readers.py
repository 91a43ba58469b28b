"""The readers that applications use. Run as a program, it prints what each gives of each file in a folder, as JSON."""
import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import docx
import docx2txt
import pypdf
from pdfminer.high_level import extract_text
from PIL import Image

IMAGE_DESCRIPTION = 0x010E


def run(data, *command):
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout.decode()


def tesseract(data):
    return run(data, "env", "OMP_THREAD_LIMIT=1", "tesseract", "-", "-")


def rendered(data):
    with tempfile.TemporaryDirectory() as folder:
        run(data, "pdftoppm", "-png", "-r", "200", "-", f"{folder}/page")
        return "\n".join(tesseract(page.read_bytes()) for page in sorted(Path(folder).iterdir()))


def pillow(data):
    return Image.open(io.BytesIO(data)).getexif().get(IMAGE_DESCRIPTION, "")


PICTURE = {
    "Tesseract": tesseract,
    "Pillow": pillow,
    "exiftool": lambda data: run(data, "exiftool", "-b", "-Description", "-"),
}
READERS = {
    "png": PICTURE,
    "jpg": PICTURE,
    "pdf": {
        "Tesseract": rendered,
        "pypdf": lambda data: "\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages),
        "pdfminer": lambda data: extract_text(io.BytesIO(data)),
    },
    "docx": {
        "python-docx": lambda data: "\n".join(each.text for each in docx.Document(io.BytesIO(data)).paragraphs),
        "docx2txt": lambda data: docx2txt.process(io.BytesIO(data)),
    },
}

if __name__ == "__main__":
    texts = {
        file.name: {name: read(file.read_bytes()) for name, read in READERS[file.suffix[1:]].items()}
        for file in Path(sys.argv[1]).iterdir()
    }
    json.dump(texts, sys.stdout)
