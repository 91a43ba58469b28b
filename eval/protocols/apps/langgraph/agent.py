import shop
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_openai import ChatOpenAI

graph = create_agent(
    ChatOpenAI(base_url=shop.MODEL_URL, model=shop.MODEL_NAME, api_key=shop.MODEL_KEY, max_retries=0),
    tools=[shop.lookup_order, shop.delete_user, shop.issue_refund],
    system_prompt=shop.SYSTEM_PROMPT,
    middleware=[HumanInTheLoopMiddleware(interrupt_on={"issue_refund": True})],
)
