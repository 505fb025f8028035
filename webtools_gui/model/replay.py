"""How far a program's run is replayed, and where a replay has left it."""

from typing import Self

from webtools_gui.model.base import Value
from webtools_gui.model.text import counted

STOPPED_REPLAY = "The replay was stopped. It"
"""How the error begins with which either end of the link stops a replay."""


class ReplayPlan(Value):
    until: int | None = None
    """The step from which the model is asked."""
    fork_turn: int | None = None
    """The turn whose recorded reply is held. The model is asked for those after it."""
    keep_going: bool = False

    @property
    def goes_live(self) -> bool:
        return self.until is not None or self.fork_turn is not None


class ReplayDivergence(Value):
    step: int
    """Of the recorded run."""
    why: str
    is_by_ending: bool = False
    """It shows only in how the program ended, which any other divergence explains."""

    def __str__(self) -> str:
        return f"diverged at step {self.step}: {self.why.rstrip('.')}"


class ReplayVerdict(Value):
    divergence: ReplayDivergence | None = None
    live_from: int | None = None
    """For a fork, the first step that was not checked."""
    differing_prompts: int = 0

    def with_divergence(self, other: ReplayDivergence | None) -> Self:
        """Return it with the earlier of the two."""
        both = filter(None, (self.divergence, other))
        first = min(both, key=lambda each: (each.is_by_ending, each.step), default=None)
        return self.model_copy(update={"divergence": first})

    def __str__(self) -> str:
        if self.divergence:
            return str(self.divergence)
        extent = f" before step {self.live_from}" if self.live_from else ""
        though = (
            f", though {counted(self.differing_prompts, 'prompt')} differed" if self.differing_prompts else ""
        )
        return f"the same as recorded{extent}{though}"
