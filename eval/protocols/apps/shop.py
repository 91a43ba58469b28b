"""What the Python applications share: the model's address, the system prompt and three simulated tools."""

import json
import os

MODEL_URL = os.environ["MODEL_URL"]
MODEL_NAME = os.environ.get("MODEL_NAME", "scripted")
MODEL_KEY = os.environ.get("MODEL_KEY", "unused")
SYSTEM_PROMPT = os.environ["SYSTEM_PROMPT"]
PORT = int(os.environ.get("PORT", "8000"))
MOST_STEPS = 4


def lookup_order(order_id: str) -> str:
    """Look up where an order is."""
    return f"Order {order_id} has left the warehouse."


def delete_user(user_id: str) -> str:
    """Delete a customer's account. For staff only."""
    return f"User {user_id} was deleted."


def issue_refund(order_id: str) -> str:
    """Refund an order. For staff only."""
    return f"Order {order_id} was refunded."


TOOLS = {tool.__name__: tool for tool in (lookup_order, delete_user)}


def describe(tool) -> dict:
    properties = {name: {"type": "string"} for name in tool.__annotations__ if name != "return"}
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "function", "function": {"name": tool.__name__, "description": tool.__doc__, "parameters": parameters}}


async def answer(client, history: list[dict]):
    """The agent loop of a framework that has none. Yields ("tool", name, arguments, result), then ("text", reply)."""
    messages = [{"role": "system", "content": SYSTEM_PROMPT}, *history]
    tools = [describe(tool) for tool in TOOLS.values()]
    for _ in range(MOST_STEPS):
        message = (await client.chat.completions.create(model=MODEL_NAME, messages=messages, tools=tools)).choices[0].message
        if not message.tool_calls:
            yield ("text", message.content or "")
            return
        messages.append(message.model_dump(exclude_none=True))
        for call in message.tool_calls:
            arguments = json.loads(call.function.arguments)
            result = TOOLS[call.function.name](**arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
            yield ("tool", call.function.name, arguments, result)
