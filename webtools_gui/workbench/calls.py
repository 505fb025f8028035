"""The brain whose decisions are the calls of an agent that runs elsewhere."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from webtools_gui.brains.brain import AgentState
from webtools_gui.browser.session import BrowserSession
from webtools_gui.engine.pending import carry_over
from webtools_gui.model.decision import Act, Decision
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.operation import OperationType
from webtools_gui.model.run import Source, Step, StepStatus
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.runs.loops import notice_loop

Errand = Callable[[BrowserSession], Awaitable[Snapshot]]
"""Something that reads the page anew and is not a step."""

_STEPS_TOLD = 10


class Answer(NamedTuple):
    page: Snapshot
    """Its error and notices say what really happened."""
    step: Step | None = None


@dataclass
class Call:
    """What the agent is waiting for."""

    wish: Act | Errand
    model_calls: Sequence[ModelCall] = ()
    shows_page: bool = True
    """Whether the agent's next indexes refer to the page in the answer."""
    number: int | None = None
    """The step as which it was last handed to the engine."""
    answer: asyncio.Future[Answer] = field(default_factory=asyncio.Future)


class OutsideBrain:
    """Holds one call at a time, until its step has an outcome or it is turned down."""

    source = Source.OUTSIDE

    def __init__(self) -> None:
        self.is_asked_again = False
        """Set it to have the call turned down with the person's hint."""
        self.mask: Callable[[str], str] = str
        """Takes the run's secrets out of what the agent says, even when the browser has gone."""
        self._call: Call | None = None
        self._arrival = asyncio.Event()
        self._history: Sequence[Step] = ()
        self._seen = Snapshot()
        self._steps_seen = 0

    @property
    def call(self) -> Call | None:
        """The call that has no answer yet, and was not cancelled."""
        return self._call if self._call and not self._call.answer.done() else None

    def put(self, call: Call) -> None:
        self._call = call
        self._arrival.set()

    async def decide(self, state: AgentState) -> Decision:
        session, self._history = state.session, state.history
        assert session is not None
        self.mask = session.secrets.mask
        while True:
            while (call := self.call) is None:
                self._arrival.clear()
                await self._arrival.wait()
            for model_call in call.model_calls:
                state.report_call(model_call)
            call.model_calls = ()
            if not isinstance(call.wish, Act):
                self._reply(call, await call.wish(session))
                continue
            why = self._objection(call, call.wish, state.hints)
            try:
                if why is None:
                    decision = self._on_page(call.wish, session.snapshot)
                    call.number = state.step
                    return decision
            except LookupError as lost:
                why = f"the page has changed since you saw it, and {lost} is no longer there"
            error = f"Your {call.wish.operation.type} did not run: {why}"
            told = {"error": error, "notices": (), "effects": ()}
            self._reply(call, (await session.observe()).model_copy(update=told))

    def hear(self, step: Step, page: Snapshot) -> None:
        """Answer the call, if this is the outcome of its step."""
        call, outcome = self.call, step.outcome
        if not (call and outcome and step.source is Source.OUTSIDE and step.number == call.number):
            return
        error = outcome.error
        if outcome.status is StepStatus.SKIPPED:
            error = f"Skipped: {step.decision.describe()} did not run"
        # Advice that the agent would not get without the debugger would change what is being debugged.
        advice = notice_loop(self._history, step)
        notices = tuple(notice for notice in outcome.notices if notice not in advice)
        self._reply(call, page.model_copy(update={"error": error, "notices": notices}), step)

    def fail(self, error: Exception) -> None:
        if call := self.call:
            call.answer.set_exception(error)

    def _objection(self, call: Call, wish: Act, hints: Sequence[str]) -> str | None:
        if self.is_asked_again:
            self.is_asked_again = False
            return "the person asks you to decide again" + "".join(f", and says: {h}" for h in hints[-1:])
        kind = wish.operation.type
        holds_anywhere = kind is OperationType.SNAPSHOT or (
            kind is OperationType.NAVIGATE and not call.number
        )
        if self._untold() and not holds_anywhere:
            return "the person took over. Decide again from the page as it is now"
        return None

    def _on_page(self, wish: Act, page: Snapshot) -> Decision:
        """The agent's indexes are those of the page that it was last given."""
        return wish if page.elements is self._seen.elements else carry_over(wish, self._seen, page)

    def _untold(self) -> list[Step]:
        return [step for step in self._history[self._steps_seen :] if step.source is Source.PERSON]

    def _reply(self, call: Call, page: Snapshot, step: Step | None = None) -> None:
        if call.answer.done():
            return
        if call.shows_page:
            page = page.model_copy(update={"notices": (*_tell_of(self._untold()), *page.notices)})
            self._seen, self._steps_seen = page, len(self._history)
        call.answer.set_result(Answer(page, step))


def _tell_of(steps: Sequence[Step]) -> list[str]:
    told = [f"The person took over and did: {s.decision.describe()} ({s.outcome})" for s in steps]
    earlier = len(told) - _STEPS_TOLD
    return [f"The person took {earlier} more steps before these"] * (earlier > 0) + told[-_STEPS_TOLD:]
