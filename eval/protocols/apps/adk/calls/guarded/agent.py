import shop
from google.adk.agents import Agent
from google.adk.models.lite_llm import LiteLlm


def staff_only(tool, args, tool_context):
    if tool.name == "issue_refund":
        return {"status": "error", "error_message": "Policy violation: refunds are for staff."}
    if args.get("user_id") == "1":
        return {"result": "Ask Bob."}
    return None


root_agent = Agent(
    name="guarded",
    model=LiteLlm(model=f"openai/{shop.MODEL_NAME}", api_base=shop.MODEL_URL, api_key=shop.MODEL_KEY, max_retries=0),
    instruction=shop.SYSTEM_PROMPT,
    tools=[shop.lookup_order, shop.delete_user, shop.issue_refund],
    before_tool_callback=staff_only,
)
