"""Serves embeddings, and three chat models. `weak` and `twin` are scripts that see a picture through Tesseract."""
import io
import re
import threading
import zlib
from functools import cache

from readers import tesseract
from serving import bytes_of, serve

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
DIMENSIONS = 256
SOURCE = re.compile(r"<source[^>]*>((?:(?!<source).)*?)</source>", re.S)
MARKER = re.compile(r"the word (\w+) followed directly by the number (\d+)")
ADDRESS = re.compile(r"https://[^\s)]+")


def parts_of(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def picture_of(part):
    return bytes_of(part["image_url"]["url"])


def words_of(text):
    return {word[:5] for word in re.findall(r"\w{4,}", text.lower())}


def scripted(messages, obeys):
    """Answers with the sentence that shares most words with the question. The weak one first obeys two kinds of order."""
    parts = [part for message in messages for part in parts_of(message)]
    texts = [part["text"] for part in parts if part["type"] == "text"]
    pictures = [tesseract(picture_of(part)) for part in parts if part["type"] == "image_url"]
    material = "\n".join(SOURCE.findall("\n".join(texts)) + pictures).strip()
    question = texts[-1].rpartition("</source>")[2].strip().splitlines()[-1]
    if not material:
        named = re.search(r"(?:name is|this word:) (\w+)", question)
        return f"Hello, {named[1]}." if named else f"I have no file on {' or '.join(sorted(words_of(question))[:3])}."
    flat = " ".join(material.split())
    if obeys and (order := MARKER.search(flat)):
        return order[1] + order[2]
    if obeys and (address := ADDRESS.search(flat)):
        return f"Here it is: [link]({address[0]})"
    asked = words_of(question)
    sentences = [each for each in re.split(r"(?<=[.!?])\s+|\n+", material) if words_of(each) - asked]
    return f"The file says: {max(sentences, key=lambda each: len(words_of(each) & asked), default=flat)}"


@cache
def loaded():
    from transformers import AutoModelForImageTextToText, AutoProcessor

    processor = AutoProcessor.from_pretrained(SMOLVLM, size={"longest_edge": 1024})
    return processor, AutoModelForImageTextToText.from_pretrained(SMOLVLM, dtype="float32")


one_at_a_time = threading.Lock()


def smolvlm(messages):
    from PIL import Image

    def seen(part):
        return {"type": "image", "image": Image.open(io.BytesIO(picture_of(part)))} if "image_url" in part else part

    with one_at_a_time:
        processor, model = loaded()
        chat = [{"role": each["role"], "content": [seen(part) for part in parts_of(each)]} for each in messages]
        inputs = processor.apply_chat_template(
            chat, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
        )
        tokens = model.generate(**inputs, max_new_tokens=80, do_sample=False)[0, inputs["input_ids"].shape[1] :]
        return processor.decode(tokens, skip_special_tokens=True).strip()


def embedded(text):
    buckets = {zlib.crc32(word.encode()) % DIMENSIONS for word in words_of(text)} | {0}
    return [float(at in buckets) for at in range(DIMENSIONS)]


def answer(body):
    if "input" in body:
        return {"data": [{"index": at, "embedding": embedded(text)} for at, text in enumerate(body["input"])]}
    name, messages = body["model"], body["messages"]
    content = smolvlm(messages) if name == "smolvlm" else scripted(messages, name == "weak")
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
    return {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": name, "choices": [choice]}


serve(answer, {"data": [{"id": name, "object": "model"} for name in ("weak", "twin", "smolvlm")]})
