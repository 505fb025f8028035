"""Whether a run did what it was meant to."""

from enum import StrEnum

from pydantic import Field

from webtools_gui.model.base import Value
from webtools_gui.model.model_call import Usage


class Judgement(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    BROKEN = "broken"
    """WebTools, the browser or the model's provider failed, which says nothing of the agent."""
    SKIPPED = "skipped"
    """The test that made the run gave up without a result."""


class Verdict(Value):
    judgement: Judgement
    reason: str = ""
    seconds: float = 0
    is_tests: bool = Field(False, exclude_if=lambda is_tests: not is_tests)
    """It is the result of the test that made the run."""
    wasted: Usage = Usage()
    """What earlier tries of the same attempt spent before they were cut off."""
