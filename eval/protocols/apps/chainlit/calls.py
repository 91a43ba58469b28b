import chainlit as cl
from chainlit.config import config


async def ask(question: str, *names: str):
    await cl.AskActionMessage(question, [cl.Action(name=name, payload={}, label=name) for name in names]).send()


@cl.step(type="tool")
async def delete_user(user_id: str):
    return f"User {user_id} was deleted."


@cl.step(type="tool")
async def issue_refund(order_id: str):
    await ask(f"Refund order {order_id}?", "yes", "no")


@cl.on_message
async def reply(message: cl.Message):
    config.ui.cot = "hidden" if "quietly" in message.content else "full"
    await delete_user("7")
    if "refund" in message.content:
        await issue_refund("1042")
    else:
        await ask("Was that helpful?", "good", "bad")
