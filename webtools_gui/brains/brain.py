"""What a brain is, and what it is told."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from webtools_gui.model.decision import Decision, Record
from webtools_gui.model.errors import BrainError
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.run import Outcome, Source, Step
from webtools_gui.model.snapshot import Snapshot

if TYPE_CHECKING:
    from webtools_gui.browser.session import BrowserSession


@dataclass(frozen=True)
class AgentState:
    """All that a brain knows when it decides."""

    goal: str
    step: int
    """The number of the step to decide, from 1."""
    snapshot: Snapshot
    history: Sequence[Step] = ()
    records: Sequence[Record] = ()
    last_outcome: Outcome | None = None
    hints: Sequence[str] = ()
    """What the person said when asking again."""
    schema: dict[str, Any] | None = None
    """The JSON Schema of a record."""
    tokens_left: int | None = None
    report_call: Callable[[ModelCall], None] = field(default=lambda call: None, repr=False)
    """A brain reports each model call here, so that the step keeps it and the budget counts it."""
    report_outcome: Callable[[Outcome], None] = field(default=lambda outcome: None, repr=False)
    """What is known before the decision runs: notices and healed targets. One that failed does not run."""
    session: "BrowserSession | None" = field(default=None, repr=False)
    """For a brain that waits for something. Its decision refers to the session's latest snapshot."""


class BudgetSpentError(BrainError):
    """The tokens ran out before the brain had a decision. The run ends with `max_budget_tokens`."""


class Brain(Protocol):
    """A source of decisions. An optional attribute `source` says of which kind.

    A decision may be dropped and asked for again, so a brain takes its position from `state.history`.
    """

    async def decide(self, state: AgentState) -> Decision: ...


def source_of(brain: Brain) -> Source:
    return Source(getattr(brain, "source", Source.CUSTOM))
