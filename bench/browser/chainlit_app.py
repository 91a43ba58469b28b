import chainlit as cl
from model import ask


@cl.on_message
async def answer(message: cl.Message) -> None:
    await cl.Message(content=await cl.make_async(ask)(message.content)).send()
