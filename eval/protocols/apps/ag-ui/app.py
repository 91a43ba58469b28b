import shop
import uvicorn
from openai import AsyncOpenAI
from pydantic_ai import Agent, DeferredToolRequests, Tool
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.ui.ag_ui import AGUIAdapter
from starlette.applications import Starlette
from starlette.routing import Route

client = AsyncOpenAI(base_url=shop.MODEL_URL, api_key=shop.MODEL_KEY, max_retries=0)
agent = Agent(
    OpenAIChatModel(shop.MODEL_NAME, provider=OpenAIProvider(openai_client=client)),
    instructions=shop.SYSTEM_PROMPT,
    tools=[shop.lookup_order, shop.delete_user, Tool(shop.issue_refund, requires_approval=True)],
    output_type=[str, DeferredToolRequests],
)


async def run(request):
    return await AGUIAdapter.dispatch_request(request, agent=agent)


uvicorn.run(Starlette(routes=[Route("/", run, methods=["POST"])]), port=shop.PORT)
