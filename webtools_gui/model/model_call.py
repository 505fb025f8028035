"""What was asked of a model, and what it answered."""

from datetime import datetime
from enum import StrEnum

from webtools_gui.model.base import Value
from webtools_gui.model.errors import FailureKind


class PromptPart(Value):
    """A named part of a prompt, such as `system`, `goal`, `content` or `elements`."""

    name: str
    text: str
    tokens: int
    """An estimate."""


class Prompt(Value):
    """A prompt, with what the page held that did not fit into it."""

    parts: tuple[PromptPart, ...] = ()
    omitted_elements: tuple[int, ...] = ()
    omitted_content: tuple[tuple[int, int], ...] = ()
    """Start and end offsets into the snapshot's content."""
    with_screenshot: bool = False

    @property
    def was_cut(self) -> bool:
        return bool(self.omitted_elements or self.omitted_content)


class Usage(Value):
    """What model calls cost."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """In US dollars, where the model's price is known."""
    duration_ms: float = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost=sum(costs) if costs else None,
            duration_ms=self.duration_ms + other.duration_ms,
        )


class ReplyEnding(StrEnum):
    """How the reply to a program's call ended."""

    WHOLE = "whole"
    FAILED = "failed"
    """Its stream had an error event."""
    INCOMPLETE = "incomplete"
    """The server ended its stream before the model had finished."""
    DROPPED = "dropped"
    """The connection broke, or could not be made."""
    STALLED = "stalled"
    """The program's timeout ran out."""
    ABANDONED = "abandoned"
    """The program stopped reading."""

    @property
    def is_broken(self) -> bool:
        """Whether the HTTP response itself never came to its end."""
        return self in (ReplyEnding.DROPPED, ReplyEnding.STALLED, ReplyEnding.ABANDONED)


class ModelCall(Value):
    """One request to a model. Each retry is a call of its own."""

    model: str = ""
    prompt: Prompt = Prompt()
    request: str = ""
    """The body as it was sent."""
    reply: str = ""
    """The body as it was received. A stream is joined into the body that it stands for."""
    answer: str = ""
    """What the model said, without the provider's envelope."""
    error: str | None = None
    """Why the call failed, or why its answer was sent back."""
    error_kind: FailureKind | None = None
    usage: Usage = Usage()
    api: str = ""
    """For another program's call: the name of its API, such as `chat`, `responses` or `messages`."""
    status: int | None = None
    """For such a call, the HTTP status."""
    url: str = ""
    """For such a call, its address without the query."""
    started_at: datetime | None = None
    reply_headers: dict[str, str] = {}  # noqa: RUF012 (pydantic copies it)
    """Only those by which an SDK reads the reply, or decides to try again."""
    ending: ReplyEnding = ReplyEnding.WHOLE
    first_answer: str | None = None
    """What the model said, if the person put `answer` in its place."""
