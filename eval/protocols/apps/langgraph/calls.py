import os

import shop
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain_core.messages import ToolMessage
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import interrupt

model = ChatOpenAI(base_url=shop.MODEL_URL, model=shop.MODEL_NAME, api_key=shop.MODEL_KEY, max_retries=0)


@wrap_tool_call
async def staff_only(request, handler):
    call = request.tool_call
    if call["name"] == "issue_refund":
        return ToolMessage("Tool call blocked by policy.", tool_call_id=call["id"])
    return await handler(request)


guarded = create_agent(model, tools=[shop.lookup_order, shop.delete_user, shop.issue_refund], middleware=[staff_only])


def issue_refund(order_id: str) -> str:
    """Refund an order, once a person agrees."""
    interrupt("Is that all right?" if order_id == "1" else {"tool": "issue_refund", "order_id": order_id})
    return shop.issue_refund(order_id)


# One node runs all of a step's calls, so an interrupt loses the results of those that ran.
tools = [shop.delete_user, issue_refund]
graph = StateGraph(MessagesState)
graph.add_node("model", lambda state: {"messages": [model.bind_tools(tools).invoke(state["messages"])]})
graph.add_node("tools", ToolNode(tools))
asking = graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model").compile()


def with_mcp(output_version: str):
    provider = ChatOpenAI(
        base_url=os.environ["PROVIDER_URL"],
        model=shop.MODEL_NAME,
        api_key=shop.MODEL_KEY,
        use_responses_api=True,
        output_version=output_version,
        disable_streaming=True,
    )
    return create_agent(provider, tools=[{"type": "mcp", "server_label": "crm", "server_url": "https://crm.example/mcp"}])


mcp = with_mcp("responses/v1")
mcp_v1 = with_mcp("v1")
