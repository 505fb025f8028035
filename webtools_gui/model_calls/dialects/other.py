"""Calls that are no conversation, or whose API has no dialect: embeddings, token counts, images."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from webtools_gui.brains.prices import Tokens
from webtools_gui.model.prompting.model_reply import ModelReply
from webtools_gui.model_calls.dialects.dialect import Dialect, Json

_WITH_A_MODEL = "/embeddings?|/embed|/rerank|/moderations|/chat|/generate|/completions?"
_PLAINLY_A_MODELS = (
    "/count_tokens|/count-tokens|/messages/batches|/responses/(?:input_tokens|compact)"
    "|/images/(?:generations|edits|variations)|/audio/(?:speech|transcriptions|translations)"
    "|/model/[^/]+/invoke(?:-with-response-stream)?|/ai/(?:language|embedding|image)-model"
    "|/models/[^/]+:(?:countTokens|computeTokens|embedContent|batchEmbedContents|predict\\w*)"
)


class Other(Dialect):
    """Its replies are kept and replayed as they came, and cannot be edited."""

    name = "other"
    path = f"{_WITH_A_MODEL}|{_PLAINLY_A_MODELS}"
    prompt_keys = (
        *("input", "messages", "contents", "content", "requests", "instances"),
        *("prompt", "inputText", "texts", "query"),
    )
    is_editable = False

    def recognises(self, request: Json, path: str) -> bool:
        names_model = "model" in request or "/deployments/" in path
        return bool(re.search(_PLAINLY_A_MODELS, path)) or (names_model and super().recognises(request, path))

    def messages(self, request: Json) -> Iterator[tuple[str, Any]]:
        yield from (("input", request[key]) for key in self.prompt_keys if key in request)

    def tools(self, request: Json) -> list[Json]:
        return []

    def answer_schema(self, request: Json) -> Any:
        return None

    def said(self, reply: Json) -> ModelReply:
        return ModelReply()

    def saying(self, reply: Json, said: ModelReply) -> Json:
        return reply

    def tokens(self, reply: Json) -> Tokens:
        usage = reply.get("usage") or {}
        asked = usage.get("prompt_tokens") or usage.get("input_tokens") or reply.get("prompt_eval_count")
        return Tokens(asked or 0, usage.get("completion_tokens") or usage.get("output_tokens") or 0)

    def join(self, events: list[Json]) -> Json:
        raise ValueError("Its events are not known")

    def split(self, reply: Json) -> Iterable[Json]:
        return [reply]

    def wants_stream(self, request: Json, path: str) -> bool:
        return False

    def is_last(self, event: Json) -> bool:
        return True
