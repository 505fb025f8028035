"""A run is an append-only list of steps. Whatever is large is a blob, named by its hash."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Self

from pydantic import Field

from webtools_gui.model.access import Access
from webtools_gui.model.base import Value
from webtools_gui.model.decision import Decision, Record
from webtools_gui.model.emulation import Emulation
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.extraction import Evidence, Recipe
from webtools_gui.model.model_call import Usage
from webtools_gui.model.replay import ReplayVerdict
from webtools_gui.model.snapshot import Effect
from webtools_gui.model.target import Target
from webtools_gui.model.verdict import Verdict


def now() -> datetime:
    return datetime.now(UTC)


class Source(StrEnum):
    """Who made a decision."""

    PERSON = "person"
    RULES = "rules"
    MODEL = "model"
    SEQUENCE = "sequence"
    OUTSIDE = "outside"
    CUSTOM = "custom"

    @property
    def is_scripted(self) -> bool:
        """Whether its decisions are given, so that no brain of ours reads the goal."""
        return self in (Source.SEQUENCE, Source.OUTSIDE)


class PageRef(Value):
    """A stored snapshot: enough to list it, and the hashes to load it."""

    url: str
    title: str = ""
    status_code: int | None = None
    content: str
    """The hash of the content."""
    snapshot: str
    """The hash of the rest of the snapshot."""
    screenshot: str | None = None
    """The hash of the JPEG."""
    dom: tuple[str, ...] = Field((), exclude_if=lambda dom: not dom)
    """The hashes of its `Dom`'s tree and styles, if that was kept."""
    signature: str = ""
    """Equal for two pages that say the same, whatever their port and scroll position."""


class StepStatus(StrEnum):
    """How a step ended."""

    DONE = "done"
    FAILED = "failed"
    SKIPPED = "skipped"
    IN_DOUBT = "in_doubt"
    """It was cut short, and may have reached the server."""


class Outcome(Value):
    """What came of a decision."""

    status: StepStatus = StepStatus.DONE
    error: str | None = None
    error_kind: FailureKind | None = None
    notices: tuple[str, ...] = ()
    """What the brain should know besides: an alert, a person's edit, a loop."""
    effects: tuple[Effect, ...] = ()
    duration_ms: float = 0
    records: tuple[Record, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    recipe: Recipe | None = None
    healed: tuple[Target, ...] = ()
    """The targets that the page had outgrown. The step's decision holds what was matched."""

    @property
    def ok(self) -> bool:
        return self.status is StepStatus.DONE

    @property
    def failure(self) -> Failure | None:
        return Failure(self.error, self.error_kind or FailureKind.OTHER) if self.error else None

    def with_failure(self, failure: Failure, status: StepStatus = StepStatus.FAILED) -> Self:
        return self.model_copy(
            update={"status": status, "error": failure.message, "error_kind": failure.kind}
        )

    def with_notices(self, *notices: str) -> Self:
        return self.model_copy(update={"notices": (*self.notices, *notices)})

    def __str__(self) -> str:
        status = self.status.replace("_", " ")
        return "; ".join([f"{status}: {self.error}" if self.error else status, *self.notices])


class Step(Value):
    """One turn of the loop. It is stored before it runs, with no outcome, and again after."""

    number: int
    """From 1."""
    source: Source
    decision: Decision
    """What ran, with its targets, and with placeholders for its secrets."""
    proposed: Decision | None = None
    """What the brain first chose, if the person changed it."""
    hints: tuple[str, ...] = ()
    started_at: datetime = Field(default_factory=now)
    before: PageRef | None = None
    after: PageRef | None = None
    outcome: Outcome | None = None
    usage: Usage = Usage()
    calls: tuple[str, ...] = ()
    """The hash of each `ModelCall`."""
    pieces: tuple[str, ...] = ()
    """The hashes of the pieces of long calls that no earlier step has."""
    activity: str | None = None
    """The hash of the `Activity`."""
    state: str | None = None
    """The hash of the `BrowserState` after the step."""
    program: str | None = None
    """The hash of the `ProgramCall`."""
    site: tuple[str, ...] = Field((), exclude_if=lambda site: not site)
    """On a run's last step: the hash of the `Site`, and of each of its bodies. All are compressed."""


class StopReason(StrEnum):
    """Why a run ended."""

    STOPPED = "stopped"
    MAX_STEPS = "max_steps"
    MAX_BUDGET_TOKENS = "max_budget_tokens"


class Run(Value):
    """A run's header. Its size does not grow with the run."""

    id: str
    name: str = Field("", exclude_if=lambda name: not name)
    """What the person calls it."""
    goal: str = ""
    start_url: str | None = None
    """Opened before the first step. A run made by hand has none: its first step navigates."""
    first_url: str | None = None
    """The first page that a step reached, by which a run with no goal is listed."""
    source: Source = Source.PERSON
    model: str | None = None
    model_url: str | None = None
    system_prompt: str | None = None
    """What replaces the built-in one."""
    sends_screenshot: bool = False
    """Whether the model is sent the viewport's picture."""
    max_steps: int | None = None
    max_budget_tokens: int | None = None
    viewport: tuple[int, int] | None = None
    emulation: Emulation = Field(Emulation(), exclude_if=lambda emulation: not emulation)
    allowed_hosts: tuple[str, ...] | None = None
    access: Access = Field(Access(), exclude_if=lambda access: not access)
    """The HTTP credentials and headers that its requests were given, with placeholders."""
    record_schema: dict[str, Any] | None = None
    created_at: datetime = Field(default_factory=now)
    updated_at: datetime = Field(default_factory=now)
    steps: int = 0
    records: int = 0
    usage: Usage = Usage()
    stop_reason: StopReason | None = None
    error: str | None = None
    """What interrupted it, such as a wrong key. It can be resumed."""
    warnings: tuple[str, ...] = Field((), exclude_if=lambda warnings: not warnings)
    """What the record is known to lack."""
    parent_id: str | None = None
    forked_at: int | None = None
    """The parent's step that this run decided anew."""
    command: tuple[str, ...] = ()
    """What `webtools debug` ran."""
    folder: str = ""
    """Where it ran that."""
    members: tuple[str, ...] = Field((), exclude_if=lambda members: not members)
    """The ids of the runs of its agents or tests, if the command had several. They have the actions."""
    member_of: str | None = Field(None, exclude_if=lambda parent: parent is None)
    exit_status: int | None = None
    """Negative if a signal ended it."""
    failed_step: int | None = Field(None, exclude_if=lambda step: step is None)
    """Set if the last action of a program, a trace or a history has failed."""
    offline: str | None = Field(None, exclude_if=lambda offline: offline is None)
    """The id of the run whose recorded site answered its browser."""
    replay: ReplayVerdict | None = Field(None, exclude_if=lambda replay: replay is None)
    """How it compared with its parent, if it is a replay."""
    verdict: Verdict | None = None
    """What its batch or its test made of it."""
    review: Verdict | None = Field(None, exclude_if=lambda review: review is None)
    """What the person made of it."""

    @property
    def title(self) -> str:
        """What a list of runs calls it."""
        return self.name or self.goal or self.start_url or self.first_url or self.id

    @property
    def standing_verdict(self) -> Verdict | None:
        """The verdict that counts. The person's word goes before the batch's."""
        return self.review or self.verdict
