"""A page to ask a model about, and a brain for each provider that asks the scripted server."""

import base64

import webtools_gui as w
from webtools_gui.brains.llm import LlmBrain

KEY = "sk-scripted-0123456789"
HOSTED = [
    "openai:gpt-4.1",
    "openai-responses:gpt-6.1-sol",
    "anthropic:claude-sonnet-5-5",
    "google:gemini-3.8-flash",
    "azure:gpt-4.1",
]
MODELS = [*HOSTED, "ollama:qwen3:8b", "llama3:8b"]
PAGE = w.Snapshot(
    url="http://shop.test/",
    content="# Lamps",
    elements=(w.Element(index=1, tag="button", text="Buy"),),
    screenshot=base64.b64encode(b"\xff\xd8 pixels").decode(),
)
CLICK = w.Act(reason="scripted", operation=w.BrowserOperation(type="Click", element_index=1))


def brain_for(server, *script, model="openai:scripted", **options):
    server.script.extend(script)
    return LlmBrain(
        model, model_url=server.url if model.startswith(("google", "azure")) else server.model_url, **options
    )
