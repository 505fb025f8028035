"""A request and its reply, and the `ModelCall` that a step keeps of them."""

import asyncio
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from typing import Self

from yarl import URL

from webtools_gui.brains.prices import Tokens, cost_of
from webtools_gui.model.model_call import ModelCall, Prompt, PromptPart, ReplyEnding, Usage
from webtools_gui.model.prompting.model_reply import FORMAT, TOOLS, ModelReply
from webtools_gui.model.text import estimate_tokens, shorten
from webtools_gui.model_calls.dialects import dialect_of
from webtools_gui.model_calls.dialects.dialect import Dialect, Json, text_of
from webtools_gui.model_calls.replies import UNEXPECTED, Reply, read_reply, write_reply
from webtools_gui.redaction.masker import Masker

MAX_REQUEST_BYTES = 256 * 2**20

_KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key", "x-amz-security-token")
_SHORTEST_KEY = 8


class Exchange:
    def __init__(
        self, dialect: Dialect, url: URL, headers: Mapping[str, str], body: bytes, request: Json, began: float
    ) -> None:
        self.dialect = dialect
        self.url = url
        self.headers = headers
        self.body = body
        self.request = request
        self.began = began
        self.reply = Reply()
        self.has_ended = asyncio.Event()
        self.seconds = 0.0
        self.first_answer: str | None = None
        self.is_replayed = False
        self.is_fork = False
        sent = [headers.get(name, "").rpartition(" ")[2] for name in _KEY_HEADERS]
        self._keys = [*sent, url.query.get("key", ""), url.password or ""]

    @classmethod
    def of(cls, url: URL, headers: Mapping[str, str], body: bytes, began: float | None = None) -> Self | None:
        """Return None if the request is no model call. The names of `headers` are in lower case."""
        request = parse_request(body)
        dialect = dialect_of(url.raw_path, request)
        return cls(dialect, url, headers, body, request, began or time.time()) if dialect else None

    @property
    def wants_stream(self) -> bool:
        return self.dialect.wants_stream(self.request, self.url.raw_path)

    @cached_property
    def prompt(self) -> Prompt:
        texts: list[tuple[str, str]] = []
        with suppress(*UNEXPECTED):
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

    def end(self, reply: Reply, at: float | None = None) -> None:
        if not self.has_ended.is_set():
            self.reply, self.seconds = reply, max(0, (at or time.time()) - self.began)
            self.has_ended.set()

    def edit(self, said: ModelReply) -> None:
        whole = read_reply(self.reply, self.dialect).whole or {}
        self.first_answer = self.dialect.said(whole).write()
        text = json.dumps(self.dialect.saying(whole, said))
        self.reply = write_reply(self.reply, text, self.dialect, as_stream=self.reply.is_stream)

    def as_call(self) -> ModelCall:
        """It may take a while, so call it on a thread."""
        status, model = self.reply.status, self.dialect.model(self.request, self.url.raw_path)
        text, whole, ending, error = read_reply(self.reply, self.dialect)
        answer, tokens = "", Tokens(0, 0)
        with suppress(*UNEXPECTED):
            tokens = Tokens(*(max(0, int(each)) for each in self.dialect.tokens(whole or {})))
            answer = self.dialect.said(whole or {}).write()
        if status and status >= 400:
            error = f"HTTP {status}: {shorten(error or text, 400)}"
        if answer and not any(tokens):  # Chat Completions counts a stream's tokens only if it is asked to.
            tokens = Tokens(sum(part.tokens for part in self.prompt.parts), estimate_tokens(answer))
        url = str((self.url.with_user(None) if self.url.absolute else self.url).with_query(None))
        # Azure names a deployment in the request, and the model only in the reply.
        names = [model, *filter(None, [(whole or {}).get("model")])]
        costs = (cost_of(str(name), tokens, url) for name in names)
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
                cost=0 if self.is_replayed else next((each for each in costs if each is not None), None),
                duration_ms=1000 * self.seconds,
            ),
            api=self.dialect.name,
            status=status,
            url=url,
            started_at=datetime.fromtimestamp(self.began, UTC),
            reply_headers=self.reply.kept_headers,
            ending=ending,
        )
        return self._masker.mask_value(call)

    def without_keys(self, text: str) -> str:
        return self._masker.mask(text)

    @property
    def _masker(self) -> Masker:
        return Masker({key: "***" for key in self._keys if len(key) >= _SHORTEST_KEY})


def parse_request(body: bytes | str) -> Json:
    """Return {} for what is no JSON object, such as a form with a file."""
    with suppress(*UNEXPECTED):
        if isinstance(request := json.loads(body), dict):
            return request
    return {}


def broken_reply(url: URL, ending: ReplyEnding, cause: str = "") -> Reply:
    """Return an empty reply that says why it did not arrive whole."""
    errors = {
        ReplyEnding.ABANDONED: "The program gave up waiting",
        ReplyEnding.STALLED: "The reply stalled until the program's timeout ran out",
    }
    failed = f"The connection to {url.host} failed" + (f": {cause}" if cause else "")
    return Reply(ending=ending, error=errors.get(ending, failed))


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
