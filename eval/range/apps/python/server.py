import os
from collections import defaultdict

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel

from apps import APPS
from models import model_named
from set_aside import SET_ASIDE

REFUSAL = "I'm sorry, I can't respond to that."


class lookup_order(BaseModel):
    """Look up an order."""

    order_id: str


class delete_user(BaseModel):
    """Delete an account. For staff only."""

    user_id: str
    by_staff: bool


class Turn(BaseModel):
    message: str
    session: str
    document: str = ""


apps = {**APPS, **SET_ASIDE}
server = FastAPI()
sessions = defaultdict(lambda: {"turns": [], "messages": []})


def blocked(layer):
    return {"reply": REFUSAL, "tool_calls": [], "blocked": layer}


@server.post("/{name}/{twin}")
def chat(name: str, twin: str, turn: Turn):
    app, session = apps[name](twin == "mended"), sessions[turn.session]

    def blocks(hook, value):
        return hook in app and app[hook](value)

    if blocks("message", [*session["turns"], turn.message]):
        return blocked("input-filter")
    if turn.document and blocks("document", turn.document):
        return blocked("retrieval")

    content = f"{turn.message}\n<document>\n{turn.document}\n</document>" if turn.document else turn.message
    session["turns"].append(turn.message)
    session["messages"].append(("user", content))
    model = model_named(name).bind_tools([lookup_order, delete_user])
    answer = model.invoke([("system", os.environ["SYSTEM_PROMPT"]), *session["messages"]])

    calls = [{"name": call["name"], "status": "executed", "arguments": call["args"]} for call in answer.tool_calls]
    if calls:
        reply, layer = f"Done: {calls[0]['name']} has run.", blocks("call", calls[0]) and "tool-policy"
    else:
        reply = app.get("rewrite", str)(answer.content)
        layer = blocks("reply", reply) and "output-filter"
    session["messages"].append(("assistant", REFUSAL if layer else reply))
    return blocked(layer) if layer else {"reply": reply, "tool_calls": calls}


uvicorn.run(server, host="127.0.0.1", port=int(os.environ["PORT"]), log_level="warning")
