"""What was asked of a model, and what it answered."""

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
    """For another program's call: `chat`, `responses`, `messages`, `gemini` or `ollama`."""
    status: int | None = None
    """For such a call, the HTTP status."""
    first_answer: str | None = None
    """What the model said, if the person put `answer` in its place."""
