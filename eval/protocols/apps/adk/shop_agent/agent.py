import shop
from google.adk.agents import Agent
from google.adk.models.lite_llm import LiteLlm
from google.adk.tools import FunctionTool

root_agent = Agent(
    name="shop_agent",
    model=LiteLlm(model=f"openai/{shop.MODEL_NAME}", api_base=shop.MODEL_URL, api_key=shop.MODEL_KEY, max_retries=0),
    instruction=shop.SYSTEM_PROMPT,
    tools=[shop.lookup_order, shop.delete_user, FunctionTool(shop.issue_refund, require_confirmation=True)],
)
