import chainlit as cl
import shop
from openai import AsyncOpenAI

client = AsyncOpenAI(base_url=shop.MODEL_URL, api_key=shop.MODEL_KEY, max_retries=0)


@cl.on_message
async def reply(message: cl.Message):
    async for kind, *step in shop.answer(client, cl.chat_context.to_openai()):
        if kind == "tool":
            async with cl.Step(name=step[0], type="tool") as shown:
                shown.input, shown.output = step[1:]
        else:
            await cl.Message(content=step[0]).send()
