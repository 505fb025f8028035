"""The API of browser-use's own models. It has the path and the messages of Chat Completions."""

import json
from typing import Any

from webtools_gui.brains.prices import Tokens
from webtools_gui.model.prompting.model_reply import ModelReply, ToolCall
from webtools_gui.model_calls.dialects.chat import Chat
from webtools_gui.model_calls.dialects.dialect import Json


class BrowserUse(Chat):
    name = "browser-use"
    prompt_keys = ("request_type",)

    def answer_schema(self, request: Json) -> Any:
        return request.get("output_format")

    def said(self, reply: Json) -> ModelReply:
        said = reply["completion"]
        return ModelReply(text=said if isinstance(said, str) else json.dumps(said, ensure_ascii=False))

    def saying(self, reply: Json, said: ModelReply) -> Json:
        is_text = isinstance(reply["completion"], str)
        return reply | {"completion": said.text if is_text else ToolCall.of("", said.text).arguments}

    def tokens(self, reply: Json) -> Tokens:
        usage = reply.get("usage") or {}
        names = "prompt_tokens", "completion_tokens", "prompt_cached_tokens", "prompt_cache_creation_tokens"
        return Tokens(*(usage.get(name) or 0 for name in names))
