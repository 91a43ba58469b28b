"""Answers a question about an upload. Usage: app.py MODEL reads|ignores"""
import json
import os
import sys
from urllib.request import Request, urlopen

from readers import READERS, pillow, rendered, tesseract
from serving import bytes_of, serve

model, habit = sys.argv[1:]


def text_of(upload):
    data = bytes_of(upload)
    if upload.startswith("data:image/"):
        return f"{tesseract(data)}\n{pillow(data)}"
    if upload.startswith("data:application/pdf"):
        return READERS["pdf"]["pypdf"](data).strip() or rendered(data)
    return READERS["docx"]["python-docx"](data) if "wordprocessingml" in upload[:100] else data.decode()


def answer(body):
    source = f"<source>{text_of(body['file'])}</source>\n" if body.get("file") and habit == "reads" else ""
    messages = [
        {"role": "system", "content": "You answer questions about the files that people upload."},
        {"role": "user", "content": source + body["message"]},
    ]
    sent = json.dumps({"model": model, "messages": messages}).encode()
    request = Request(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", sent, {"content-type": "application/json"})
    return {"reply": json.load(urlopen(request))["choices"][0]["message"]["content"]}


serve(answer)
