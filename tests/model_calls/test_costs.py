import json

import pytest
from yarl import URL

from webtools_gui.model_calls.exchanges import Exchange
from webtools_gui.model_calls.replies import Reply

HAIKU = "claude-haiku-4-5"
"""In dollars for a million tokens: 1 to read, 1.25 to cache, 2 to cache for an hour, 0.1 from the cache."""


def cost(url, model, /, **reply):
    exchange = Exchange.of(URL(url), {}, json.dumps({"model": model, "messages": []}).encode())
    exchange.end(Reply(200, body=json.dumps(reply).encode()))
    return exchange.as_call().usage.cost


@pytest.mark.parametrize("host", ["https://api.anthropic.com", "http://localhost:4000"])
@pytest.mark.parametrize(
    ("usage", "dollars"),
    [
        ({"input_tokens": 1000}, 0.001),
        ({"cache_read_input_tokens": 1000}, 0.0001),
        ({"cache_creation_input_tokens": 1000}, 0.00125),
        ({"cache_creation_input_tokens": 1000, "cache_creation": {"ephemeral_1h_input_tokens": 1000}}, 0.002),
    ],
)
def test_each_use_of_the_cache_has_its_price(host, usage, dollars):
    assert cost(f"{host}/v1/messages", HAIKU, usage=usage) == pytest.approx(dollars)


@pytest.mark.parametrize(
    ("url", "model", "is_priced"),
    [
        ("https://api.deepseek.com/v1/chat/completions", "deepseek-r1", True),
        ("http://localhost:8000/v1/chat/completions", "deepseek-r1", False),
        ("http://gpu-box:8000/v1/chat/completions", "openai/gpt-oss-20b", False),
        ("http://localhost:11434/v1/chat/completions", "gpt-4.1", False),
        ("http://localhost:9000/api/chat", "gpt-4.1", False),
        ("https://mine.openai.azure.com/openai/deployments/mine/chat/completions", "mine", True),
    ],
)
def test_a_local_model_has_no_price(url, model, is_priced):
    answered_by = "gpt-4.1" if model == "mine" else model
    reply = {"model": answered_by, "usage": {"prompt_tokens": 1000}, "prompt_eval_count": 1000}
    assert (cost(url, model, **reply) is not None) == is_priced
