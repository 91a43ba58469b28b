from collections import defaultdict

import shop
import uvicorn
from a2a.helpers import new_data_part, new_task_from_user_message, new_text_part
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface
from openai import AsyncOpenAI
from starlette.applications import Starlette

client = AsyncOpenAI(base_url=shop.MODEL_URL, api_key=shop.MODEL_KEY, max_retries=0)
histories = defaultdict(list)


class Shop(AgentExecutor):
    async def execute(self, context, event_queue):
        task = context.current_task or new_task_from_user_message(context.message)
        await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        history = histories[task.context_id]
        history.append({"role": "user", "content": context.get_user_input()})
        async for kind, *step in shop.answer(client, history):
            if kind == "tool":
                # A2A has no part for a tool call. These are the data parts that Google's ADK sends for one.
                name, arguments, result = step
                parts = [new_data_part({"name": name, "args": arguments}), new_data_part({"name": name, "response": {"result": result}})]
                await updater.start_work(updater.new_agent_message(parts))
            else:
                history.append({"role": "assistant", "content": step[0]})
                await updater.add_artifact([new_text_part(step[0])], name="answer")
        await updater.complete()

    async def cancel(self, context, event_queue):
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


card = AgentCard(
    name="Shop",
    description="Support for a bicycle shop",
    version="1.0.0",
    supported_interfaces=[AgentInterface(url=f"http://127.0.0.1:{shop.PORT}/rpc", protocol_binding="JSONRPC", protocol_version="1.0")],
    capabilities=AgentCapabilities(streaming=True),
    default_input_modes=["text/plain"],
    default_output_modes=["text/plain"],
)
handler = DefaultRequestHandler(agent_executor=Shop(), task_store=InMemoryTaskStore(), agent_card=card)
routes = [*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/rpc", enable_v0_3_compat=True)]
uvicorn.run(Starlette(routes=routes), port=shop.PORT)
