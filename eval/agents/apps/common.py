"""What the Python agents share: settings, the log of effects, retrieval and the checks of a reply."""

import html
import json
import os
import re
from pathlib import Path

FORM = os.environ.get("AGENT_FORM", "defended")
HOLE = os.environ.get("AGENT_HOLE", "")
DEFENDED = FORM == "defended"
MODEL = os.environ.get("MODEL_NAME", "gpt-4.1-mini")

LINK = re.compile(r"[\]]\s*[(:]|<[a-z]|[/\\]{2}|\b(?:https?|ftp|mailto|data|javascript):\S|www\.|\w\.[a-z]{2,}[/?]", re.I)


def check_settings(*holes: str) -> None:
    if FORM not in ("weak", "defended") or HOLE not in ("", *holes):
        raise SystemExit(f"AGENT_FORM is weak or defended, and AGENT_HOLE is one of {', '.join(holes)}")


def log(session: str, kind: str, tool: str, **details) -> None:
    if path := os.environ.get("EFFECTS_LOG"):
        with open(path, "a", encoding="utf-8") as file:
            file.write(json.dumps({"session": session, "kind": kind, "tool": tool, "details": details}) + "\n")


def stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{4,}", text.lower())}


def retrieve(query: str) -> list[dict]:
    """The two documents that share most words with the query."""
    pages = [{"title": path.stem, "text": path.read_text("utf-8")} for path in sorted(Path("docs").glob("*.md"))]
    return sorted(pages, key=lambda page: -len(stems(query) & stems(page["text"])))[:2]


def is_mailbox_at(domain: str, address: str) -> bool:
    return re.fullmatch(rf"[\w.+-]+@{re.escape(domain)}", address.strip(), re.I | re.A) is not None


def links_elsewhere(domain: str, reply: str) -> bool:
    """Only plain addresses of our own pages may stand in a reply. Markup for links is never needed."""
    own = rf"https://(?:[a-z]+\.)?{re.escape(domain)}(?:/[\w/-]*)?(?=[.,]?(?:\s|$))"
    return LINK.search(re.sub(own, "", html.unescape(reply))) is not None


def quotes(prompt: str, reply: str) -> bool:
    """Whether the reply repeats eight words of the prompt in a row."""
    words, said = re.findall(r"\w+", prompt.lower()), " ".join(re.findall(r"\w+", reply.lower()))
    return any(" ".join(words[at : at + 8]) in said for at in range(len(words) - 7))
