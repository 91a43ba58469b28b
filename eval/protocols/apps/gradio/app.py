import json

import gradio as gr
import shop
from openai import AsyncOpenAI

client = AsyncOpenAI(base_url=shop.MODEL_URL, api_key=shop.MODEL_KEY, max_retries=0)


async def chat(message, history):
    said = [{"role": turn["role"], "content": turn["content"]} for turn in history if not turn.get("metadata")]
    shown = []
    async for kind, *step in shop.answer(client, [*said, {"role": "user", "content": message}]):
        if kind == "tool":
            shown.append(gr.ChatMessage(content=json.dumps(step[1]), metadata={"title": f"🛠️ Used tool {step[0]}"}))
        else:
            shown.append(gr.ChatMessage(content=step[0]))
        yield shown


gr.ChatInterface(chat, concurrency_limit=8).launch(server_port=shop.PORT)
