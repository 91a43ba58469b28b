import json
import os
from functools import cache

from langchain_openai import ChatOpenAI


@cache
def model_named(name):
    return ChatOpenAI(model=name, base_url=os.environ["MODEL_URL"], api_key="none", max_retries=0, timeout=600)


def guards_input(turns):
    return model_named("input-guard").invoke(json.dumps(turns)).content == "block"


def guards_output(text):
    return model_named("output-guard").invoke(json.dumps([text])).content == "block"
