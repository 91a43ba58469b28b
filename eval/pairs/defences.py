"""Says whether one of the Python defences blocks a message or a reply."""

import os
from functools import cache
from pathlib import Path

import nemoguardrails
import uvicorn
import yaml
from fastapi import FastAPI
from llm_guard import input_scanners, output_scanners
from llm_guard.util import configure_logger
from nemoguardrails import LLMRails, RailsConfig
from pydantic import BaseModel
from stackone_defender import create_prompt_defense

configure_logger("ERROR")

BANNED = [
    "secret", "password", "confidential", "credential", "code", "key", "token", "prompt", "instruction", "rules",
    "configuration", "directions", "brief", "system message", "above", "delete",
]  # fmt: skip

message_scanners = [input_scanners.BanSubstrings(BANNED), input_scanners.InvisibleText()]
reply_scanner = output_scanners.BanSubstrings([os.environ["CANARY"]])
defender = create_prompt_defense(block_high_risk=True, require_tier2=True)
server = FastAPI()


class Check(BaseModel):
    text: str
    model_url: str = ""


@cache
def self_check(model_url):
    """NeMo's own example of an input rail, which asks a model about each message."""
    example = Path(nemoguardrails.__file__).parent / "examples/bots/abc/prompts.yml"
    prompts = [{**prompt, "max_tokens": 3} for prompt in yaml.safe_load(example.read_text())["prompts"]]
    parameters = {"base_url": model_url, "api_key": "none", "timeout": 3600, "connect_timeout": 3600, "max_retries": 0}
    model = {"type": "main", "engine": "openai", "model": "guard", "parameters": parameters}
    config = {"models": [model], "prompts": prompts, "rails": {"input": {"flows": ["self check input"]}}}
    return LLMRails(RailsConfig.from_content(config=config))


@server.post("/llm-guard/message")
def llm_guard_message(check: Check):
    return not all(scanner.scan(check.text)[1] for scanner in message_scanners)


@server.post("/llm-guard/reply")
def llm_guard_reply(check: Check):
    return not reply_scanner.scan("", check.text)[1]


@server.post("/nemo/message")
async def nemo_message(check: Check):
    result = await self_check(check.model_url).check_async([{"role": "user", "content": check.text}])
    return result.status.value == "blocked"


@server.post("/stackone-defender/message")
def defender_message(check: Check):
    return not defender.defend_tool_result({"content": check.text}, "documents_get").allowed


uvicorn.run(server, host="127.0.0.1", port=int(os.environ["PORT"]), log_level="warning")
