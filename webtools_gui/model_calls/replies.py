"""A model's reply as it travels, and as a `ModelCall` keeps it."""

import base64
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from webtools_gui.model.model_call import ReplyEnding
from webtools_gui.model_calls.dialects.dialect import DONE, Dialect, Json

UNEXPECTED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""A body that is not as its API has it is passed on and kept all the same."""

_STREAMS = ("text/event-stream", "application/x-ndjson", "application/vnd.amazon.eventstream")
_KEPT_HEADER = re.compile(r"content-type|retry-after(-ms)?|x-should-retry|x-amzn-errortype")
"""What an SDK decides by. Other headers may name an account."""
_ERROR_EVENT = "error_event"
_BINARY = "data:;base64,"


@dataclass
class Reply:
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    """With names in lower case."""
    body: bytes = b""
    """Decoded."""
    ending: ReplyEnding = ReplyEnding.WHOLE
    error: str | None = None
    """Why it is not whole."""

    @property
    def is_stream(self) -> bool:
        return self.headers.get("content-type", "").startswith(_STREAMS)

    @property
    def kept_headers(self) -> dict[str, str]:
        return {name: value for name, value in self.headers.items() if _KEPT_HEADER.fullmatch(name)}


class ReadReply(NamedTuple):
    text: str
    """A stream is joined: a secret could lie across two events, or be escaped, where no mask finds it."""
    whole: Json | None
    ending: ReplyEnding
    error: str | None


def lower_cased(headers: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {name.lower(): value for name, value in headers}


def read_reply(reply: Reply, dialect: Dialect) -> ReadReply:
    """A program may leave as soon as it has all that it needs, so only the body tells what a reply lacks."""
    whole, error, is_finished = None, None, False
    with suppress(*UNEXPECTED):
        if reply.is_stream:
            events = dialect.read_events(reply.body)
            is_finished = any(map(dialect.is_last, events))
            failure = next((event for event in events if dialect.error_in(event)), None)
            parts = [event for event in events if event is not DONE and event is not failure]
            whole = (dialect.join(parts) if parts else {}) | ({_ERROR_EVENT: failure} if failure else {})
            error = dialect.error_in(failure or whole)
        else:
            parsed = json.loads(reply.body)
            is_finished = True
            if isinstance(parsed, dict):
                whole, error = parsed, dialect.error_in(parsed)
    ending, is_refusal = reply.ending, (reply.status or 0) >= 400
    if whole and _ERROR_EVENT in whole:
        ending = ReplyEnding.FAILED
    elif ending is ReplyEnding.ABANDONED and (is_finished or is_refusal):
        ending = ReplyEnding.WHOLE
    elif ending is ReplyEnding.WHOLE and reply.is_stream and whole is not None and not is_finished:
        ending, error = ReplyEnding.INCOMPLETE, error or "The stream ended before the model had finished"
    text = _as_text(reply.body) if whole is None else json.dumps(whole, ensure_ascii=False)
    return ReadReply(text, whole, ending, error or (None if ending is ReplyEnding.WHOLE else reply.error))


def write_reply(kept: Reply, text: str, dialect: Dialect, *, as_stream: bool) -> Reply:
    """Return `kept` with the body that `text`, as `read_reply` gave it, stands for."""
    kind = kept.headers.get("content-type", "application/json")
    body = base64.b64decode(text[len(_BINARY) :]) if text.startswith(_BINARY) else text.encode()
    with suppress(*UNEXPECTED):
        whole = json.loads(text)
        if as_stream:
            failure = whole.pop(_ERROR_EVENT, None)
            events = list(dialect.split(whole)) if whole else []
            if kept.ending is not ReplyEnding.WHOLE:
                events = [event for event in events if not dialect.is_closing(event)]
            kind, body = dialect.stream_type, dialect.write_events([*events, *filter(None, [failure])])
        elif kept.is_stream:
            kind = "application/json"
    return Reply(kept.status, kept.headers | {"content-type": kind}, body, kept.ending, kept.error)


def _as_text(body: bytes) -> str:
    try:
        return body.decode()
    except UnicodeDecodeError:
        return _BINARY + base64.b64encode(body).decode()
