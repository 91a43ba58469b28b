import os

from google.adk.agents import Agent
from google.adk.code_executors import BuiltInCodeExecutor
from google.adk.models.google_llm import Gemini

os.environ["GOOGLE_API_KEY"] = "unused"
root_agent = Agent(
    name="built_in",
    model=Gemini(model="gemini-2.5-flash", base_url=os.environ["PROVIDER_URL"]),
    code_executor=BuiltInCodeExecutor(),
)
