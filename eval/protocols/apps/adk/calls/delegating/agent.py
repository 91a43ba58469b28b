import shop
from google.adk.agents import Agent
from google.adk.models.lite_llm import LiteLlm
from google.adk.tools.agent_tool import AgentTool

model = LiteLlm(model=f"openai/{shop.MODEL_NAME}", api_base=shop.MODEL_URL, api_key=shop.MODEL_KEY, max_retries=0)
accounts = Agent(name="account_agent", model=model, tools=[shop.delete_user])
root_agent = Agent(name="delegating", model=model, tools=[shop.lookup_order, AgentTool(accounts)])
