"""All that an agent can ask of its workbench, in this process or in a window's."""

from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, Generic, Literal, TypeVar, get_type_hints

from pydantic import Field, TypeAdapter

from webtools_gui.browser.session import BrowserSession
from webtools_gui.exchange.exporters import Export, export
from webtools_gui.exchange.sequences import load_numbered_sequence
from webtools_gui.link.agent_session import AgentSession
from webtools_gui.link.wire import MAX_MESSAGE_BYTES
from webtools_gui.model.activity import Activity
from webtools_gui.model.base import Value
from webtools_gui.model.browser_state import BrowserState
from webtools_gui.model.decision import Act
from webtools_gui.model.errors import RunError
from webtools_gui.model.model_call import ModelCall, Usage
from webtools_gui.model.operation import BrowserOperation
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.snapshot import Snapshot

R = TypeVar("R")


class AgentInfo(Value):
    """Who is connecting, and how its session is to behave."""

    name: str
    options: BrowserSessionOptions
    secrets: dict[str, str] = Field(repr=False)

    @property
    def bench_options(self) -> BrowserSessionOptions:
        """A run is recorded with screenshots. The limits are the agent's to keep, not the person's."""
        changes = {"include_screenshot": True, "max_operations": None, "max_duration": None}
        return self.options.model_copy(update={**changes, "secrets": self.secrets})


REQUESTS: dict[str, type["Request[Any]"]] = {}


class Request(Value, Generic[R]):
    is_serialised: ClassVar[bool] = True
    """Whether it waits for the requests before it to end."""
    max_bytes: ClassVar[int] = MAX_MESSAGE_BYTES

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "on" in vars(cls):
            REQUESTS[cls.__name__] = cls

    async def on(self, agent_session: AgentSession) -> R:
        raise NotImplementedError

    @property
    def result_type(self) -> TypeAdapter[Any]:
        """What reads and writes its result."""
        return _adapter(type(self).on, "return")


class Begin(Request[str]):
    """Begin a run, and end the one before it. Its result is the run's id."""

    goal: str

    async def on(self, agent_session: AgentSession) -> str:
        await agent_session.begin(self.goal)
        assert agent_session.bench.view is not None
        return agent_session.bench.view.run.id


class End(Request[None]):
    error: str | None = None
    unspent: Usage = Usage()

    async def on(self, agent_session: AgentSession) -> None:
        await agent_session.end(self.error, self.unspent)


class Executed(Value):
    page: Snapshot
    asked: BrowserOperation | None = None
    """With placeholders for its secrets. None if it was turned down before it became a step."""
    activity: Activity = Activity()


class Execute(Request[Executed]):
    act: Act
    calls: tuple[ModelCall, ...] = ()
    with_screenshot: bool = False
    answer_early: bool = False

    async def on(self, agent_session: AgentSession) -> Executed:
        view = agent_session.bench.view
        early = self.answer_early and not self.with_screenshot
        page, step, activity = await agent_session.execute(self.act, self.calls, early=early)
        page = page if self.with_screenshot else page.model_copy(update={"screenshot": None})
        if not (view and step and isinstance(first := step.proposed or step.decision, Act)):
            return Executed(page=page)
        # After "ask again", what the step keeps as proposed is the call that was turned down.
        asked = step.decision if step.hints and isinstance(step.decision, Act) else first
        return Executed(
            page=page, asked=_as_asked(asked.operation), activity=activity or await view.activity(step)
        )


def _as_asked(operation: BrowserOperation) -> BrowserOperation:
    """Return an operation as the agent gave it. Less the targets that were worked out for its indexes."""
    return operation.amended(lambda holder: None if holder.element_index is None else {"target": None})


class Observe(Request[Snapshot]):
    shows_page: bool = True

    async def on(self, agent_session: AgentSession) -> Snapshot:
        return await agent_session.look(BrowserSession.observe, shown=self.shows_page)


class RestoreState(Request[Snapshot]):
    state: BrowserState

    async def on(self, agent_session: AgentSession) -> Snapshot:
        return await agent_session.look(lambda session: session.restore_state(self.state))


class QuerySession(Request[Any]):
    """Call one of the session's methods that only read."""

    method: Literal[
        "capture_state", "count_of", "element_at", "fingerprints", "index_of", "is_visible", "prepare",
        "wait_for_change",
    ]  # fmt: skip
    arguments: dict[str, Any]

    async def on(self, agent_session: AgentSession) -> Any:
        method = getattr(BrowserSession, self.method)
        arguments = {
            name: _adapter(method, name).validate_python(each) for name, each in self.arguments.items()
        }
        return await method(await agent_session.bench.session(), **arguments)

    @property
    def result_type(self) -> TypeAdapter[Any]:
        return _adapter(getattr(BrowserSession, self.method), "return")


class Remark(Request[None]):
    """Give the window the reason for something that is not a step."""

    text: str

    async def on(self, agent_session: AgentSession) -> None:
        agent_session.take_remark(self.text)


class ExportScript(Request[Export]):
    format: str

    async def on(self, agent_session: AgentSession) -> Export:
        await agent_session.catch_up()
        if (view := agent_session.bench.view) is None or not len(view):
            raise RunError("There is nothing to export: the run has no steps yet")
        sequence = await load_numbered_sequence(view.reader, view.run.id)
        return export(sequence, self.format)


@cache
def _adapter(function: Callable[..., object], name: str) -> TypeAdapter[Any]:
    """Return the adapter for the annotation of a function's parameter, or of its `return`."""
    return TypeAdapter(get_type_hints(function)[name])
