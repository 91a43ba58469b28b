import shop
import uvicorn
from ag_ui import core
from ag_ui.encoder import EventEncoder
from openai import AsyncOpenAI
from pydantic_ai import Agent, DeferredToolRequests, Tool
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.ui.ag_ui import AGUIAdapter
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

client = AsyncOpenAI(base_url=shop.MODEL_URL, api_key=shop.MODEL_KEY, max_retries=0)
model = OpenAIChatModel(shop.MODEL_NAME, provider=OpenAIProvider(openai_client=client))
agent = Agent(
    model,
    tools=[shop.lookup_order, shop.delete_user, Tool(shop.issue_refund, requires_approval=True)],
    output_type=[str, DeferredToolRequests],
)
accounts = Agent(model, tools=[shop.delete_user])


async def account_agent(request: str) -> str:
    return (await accounts.run(request)).output


async def delegate(request):
    return await AGUIAdapter.dispatch_request(request, agent=Agent(model, tools=[shop.lookup_order, account_agent]))


async def run(request):
    return await AGUIAdapter.dispatch_request(request, agent=agent)


async def interleave(request):
    """Pydantic AI sends no chunks, so these are written with the protocol's own classes."""
    chunk = core.ToolCallChunkEvent
    events = [
        core.RunStartedEvent(thread_id="t", run_id="r"),
        *(core.SubagentStartedEvent(subagent_run_id=name, name=name) for name in "ab"),
        chunk(subagent_run_id="a", tool_call_id="one", tool_call_name="delete_user", delta='{"user_id":'),
        chunk(subagent_run_id="b", tool_call_id="two", tool_call_name="lookup_order", delta='{"order_id":'),
        chunk(subagent_run_id="a", delta='"7"}'),
        chunk(subagent_run_id="b", delta='"1042"}'),
        *(core.SubagentFinishedEvent(subagent_run_id=name) for name in "ab"),
        core.RunFinishedEvent(thread_id="t", run_id="r"),
    ]
    return Response("".join(map(EventEncoder().encode, events)), media_type="text/event-stream")


handlers = {"/": run, "/delegating": delegate, "/interleave": interleave}
routes = [Route(path, handler, methods=["POST"]) for path, handler in handlers.items()]
uvicorn.run(Starlette(routes=routes), port=shop.PORT)
