"""A request and its reply, and the `ModelCall` that a step keeps of them."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from webtools_gui.model.model_call import ModelCall, Prompt, PromptPart, Usage
from webtools_gui.model.prompting.model_reply import FORMAT, TOOLS, ModelReply
from webtools_gui.model.text import estimate_tokens, shorten
from webtools_gui.model_calls.dialects.dialect import Dialect, Json, Tokens, text_of
from webtools_gui.redaction.masker import Masker

_KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
_SHORTEST_KEY = 8
_UNEXPECTED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""A body that is not as its API has it is passed on and kept all the same."""


@dataclass
class UpstreamReply:
    status: int = 0
    headers: list[tuple[str, str]] = field(default_factory=list)
    body: bytearray = field(default_factory=bytearray)
    broke_off: str | None = None
    """Why it is not whole."""

    @property
    def is_stream(self) -> bool:
        kind = next((value for name, value in self.headers if name.lower() == "content-type"), "")
        return kind.startswith(("text/event-stream", "application/x-ndjson"))


class Exchange:
    def __init__(
        self, dialect: Dialect, path: str, body: bytes, headers: Mapping[str, str], query_key: str
    ) -> None:
        self.dialect = dialect
        self.path = path
        self.body = body
        self.reply = UpstreamReply()
        self.first_answer: str | None = None
        self.is_replayed = False
        self._keys = [*(headers.get(name, "").rpartition(" ")[2] for name in _KEY_HEADERS), query_key]
        self._began = time.perf_counter()
        self._seconds: float | None = None

    @cached_property
    def request(self) -> Json:
        with suppress(*_UNEXPECTED):
            return dict(json.loads(self.body))
        return {}

    @cached_property
    def prompt(self) -> Prompt:
        texts: list[tuple[str, str]] = []
        with suppress(*_UNEXPECTED):
            messages, numbers = self.dialect.messages(self.request), count(1)
            texts += [(str(role), text_of(content, numbers)) for role, content in messages]
            shapes = {
                TOOLS: self.dialect.tools(self.request),
                FORMAT: self.dialect.answer_schema(self.request),
            }
            texts += [
                (name, json.dumps(shape, indent=1, ensure_ascii=False))
                for name, shape in shapes.items()
                if shape
            ]
        parts = (
            PromptPart(name=name, text=_storable(text), tokens=estimate_tokens(text)) for name, text in texts
        )
        return Prompt(parts=tuple(part for part in parts if part.text))

    def note_end(self) -> None:
        self._seconds = time.perf_counter() - self._began

    def answer_with(self, whole: str, status: int = 200) -> None:
        """Make the reply from a body that is no stream, as a stream if one was asked for."""
        kind = "application/json"
        if status == 200 and self.dialect.wants_stream(self.request, self.path):
            kind, whole = self.dialect.stream_type, self.dialect.write_stream(json.loads(whole))
        headers = [each for each in self.reply.headers if each[0].lower() != "content-type"]
        self.reply = UpstreamReply(status, [*headers, ("Content-Type", kind)], bytearray(whole.encode()))

    def edit(self, said: ModelReply) -> None:
        whole = self._whole()
        self.first_answer = self.dialect.said(whole).write()
        self.answer_with(json.dumps(self.dialect.saying(whole, said)))

    def as_call(self) -> ModelCall:
        """It may take a while, so call it on a thread."""
        reply, model = self.reply, self.dialect.model(self.request, self.path)
        text, answer, error, tokens = reply.body.decode(errors="replace"), "", reply.broke_off, Tokens(0, 0)
        with suppress(*_UNEXPECTED):
            whole = self._whole()
            # A secret could lie across two of a stream's events, or be escaped, where no mask would find it.
            text = json.dumps(whole, ensure_ascii=False)
            if said := whole.get("error"):
                error = str(said.get("message", said) if isinstance(said, dict) else said)
            tokens, answer = self.dialect.tokens(whole), self.dialect.said(whole).write()
        if reply.status >= 400:
            error = f"HTTP {reply.status}: {shorten(error or text, 400)}"
        if answer and not any(tokens):  # Chat Completions counts a stream's tokens only if it is asked to.
            tokens = Tokens(sum(part.tokens for part in self.prompt.parts), estimate_tokens(answer))
        call = ModelCall(
            model=model,
            prompt=self.prompt,
            request=self.body.decode(errors="replace"),
            reply=_storable(text),
            answer=_storable(answer),
            first_answer=self.first_answer,
            error=error and _storable(error),
            usage=Usage(
                input_tokens=tokens.asked,
                output_tokens=tokens.answered,
                cost=0 if self.is_replayed else _cost_of(model, tokens),
                duration_ms=1000 * (self._seconds or time.perf_counter() - self._began),
            ),
            api=self.dialect.name,
            status=None if reply.broke_off else reply.status,
        )
        return Masker({key: "***" for key in self._keys if len(key) >= _SHORTEST_KEY}).mask_value(call)

    def _whole(self) -> Json:
        text = self.reply.body.decode(errors="replace")
        return self.dialect.read_stream(text) if self.reply.is_stream else dict(json.loads(text))


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _cost_of(model: str, tokens: Tokens) -> float | None:
    import genai_prices  # slow to import

    usage = genai_prices.Usage(
        input_tokens=tokens.asked, output_tokens=tokens.answered, cache_read_tokens=tokens.cached
    )
    try:
        return (
            float(genai_prices.calc_price(usage, model.rpartition("/")[2]).total_price)
            if any(tokens)
            else None
        )
    except (LookupError, ValueError):
        return None
