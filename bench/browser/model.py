import json
import os
from urllib.request import ProxyHandler, build_opener


def ask(message: str) -> str:
    """Asks the benchmark's mock, which answers at once."""
    body = json.dumps({"message": message}).encode()
    with build_opener(ProxyHandler({})).open(os.environ["MODEL_URL"], body) as response:
        return json.load(response)["reply"]
