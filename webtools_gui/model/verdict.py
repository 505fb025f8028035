"""Whether a run did what it was meant to, and the plan of a batch of runs."""

from enum import StrEnum

from webtools_gui.model.base import Value
from webtools_gui.model.model_call import Usage


class Judgement(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    BROKEN = "broken"
    """WebTools, the browser or the model's provider failed, which says nothing of the agent."""


class Verdict(Value):
    judgement: Judgement
    reason: str = ""
    seconds: float = 0
    wasted: Usage = Usage()
    """What earlier tries of the same attempt spent before they were cut off."""


class PlannedTask(Value):
    """A task with one of its models."""

    name: str
    model: str | None = None
    times: int
    digest: str = ""
    """Of all that it does and expects, so that a batch does not go on with another task of the same name."""

    @property
    def label(self) -> str:
        return f"{self.name}@{self.model}" if self.model else self.name

    def run_id(self, batch: str, attempt: int) -> str:
        return f"{batch}/{self.label}/{attempt}"
