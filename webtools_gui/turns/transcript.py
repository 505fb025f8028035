"""A run by its model's turns."""

import asyncio
from dataclasses import dataclass, replace

from webtools_gui.model.decision import Stop
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.run import Source, Step
from webtools_gui.runs.view import RunView
from webtools_gui.turns.feedback import answers_a_reply, error_after
from webtools_gui.turns.replies import Said, said_in
from webtools_gui.turns.sent_page import sent_page
from webtools_gui.turns.task import task_in


@dataclass(frozen=True)
class Turn:
    """One call to the model, and what came of its reply."""

    number: int
    """From 1."""
    step: int
    """The step that keeps the call: the first that began after it. Its `before` is the call's page."""
    position: int
    """Among that step's calls, from 0."""
    said: Said
    steps: tuple[int, ...] = ()
    """Those that it caused."""
    error: str = ""
    """What the framework told the model of it, or why the call itself failed."""
    unlisted: tuple[str, ...] = ()
    """The numbers that it names though its prompt's page has no such element."""
    has_page: bool = False
    """Whether its prompt has a page in a form that we know."""

    @property
    def problem(self) -> str:
        unlisted = f"The prompt has no element {', '.join(self.unlisted)}" if self.unlisted else ""
        return self.error or unlisted

    @property
    def came_to_nothing(self) -> bool:
        """Whether it went wrong and caused no step. A reply that only reads the page is not one."""
        return bool(self.problem) and not self.steps


@dataclass(frozen=True)
class Transcript:
    task: str = ""
    turns: tuple[Turn, ...] = ()

    @property
    def final_turn(self) -> Turn | None:
        """The reply that ends the task, if no later one goes on with it."""
        for turn in reversed(self.turns):
            if turn.said.answer is not None or (turn.said.is_prose and not (turn.steps or turn.said.numbers)):
                return turn
            if turn.steps or turn.said.actions:
                break
        return None

    @property
    def answer(self) -> str | None:
        said = self.final_turn.said if self.final_turn else Said()
        return said.reason if said.is_prose else said.answer

    @property
    def claims_success(self) -> bool | None:
        """What the agent itself says. None if it says neither: its prose is not interpreted."""
        return self.final_turn.said.claims_success if self.final_turn else None

    def turn_of(self, step: int) -> Turn | None:
        """Return the turn that caused a step."""
        return next((turn for turn in self.turns if step in turn.steps), None)


class TranscriptReader:
    """Reads each call once, so it can follow a run that grows."""

    def __init__(self, view: RunView) -> None:
        self._view = view
        self._task = ""
        self._turns: list[Turn] = []
        self._unanswered: int | None = None
        """The place of the turn whose result the next prompt will tell."""
        self._steps_read = 0
        self._lock = asyncio.Lock()

    async def read(self) -> Transcript:
        async with self._lock:
            async for step in self._view.scan(self._steps_read + 1):
                calls = await self._view.calls(step) if step.source is Source.OUTSIDE else []
                # Nothing is kept before the last wait, so a cancelled reading can be taken up again.
                grown = await asyncio.to_thread(self._with_step, step, calls) if calls else None
                self._task, self._turns, self._unanswered = grown or self._with_step(step, [])
                self._steps_read = step.number
            return Transcript(self._task, tuple(self._turns))

    def _with_step(self, step: Step, calls: list[ModelCall]) -> tuple[str, list[Turn], int | None]:
        task, turns, unanswered = self._task, list(self._turns), self._unanswered
        for position, call in enumerate(calls):
            task = task or task_in(call.prompt)
            if answers_a_reply(call.prompt):
                if unanswered is not None:
                    earlier = turns[unanswered]
                    turns[unanswered] = replace(earlier, error=error_after(earlier.said, call.prompt))
                unanswered = None if call.error else len(turns)
            said = said_in(call)
            page = sent_page(call.prompt)
            unlisted = tuple(each for each in said.numbers if page and each not in page.by_number)
            error = call.error or ""
            turns.append(Turn(len(turns) + 1, step.number, position, said, (), error, unlisted, bool(page)))
        if turns and _may_cause(turns[-1], step):
            turns[-1] = replace(turns[-1], steps=(*turns[-1].steps, step.number))
        return task, turns, unanswered


async def read_transcript(view: RunView) -> Transcript:
    """Return the turns of another program's run, or of an imported one. Our own agents' runs have none."""
    return await TranscriptReader(view).read()


def _may_cause(turn: Turn, step: Step) -> bool:
    has_ended = turn.said.answer is not None and not turn.said.actions
    is_action = step.source is Source.OUTSIDE and not isinstance(step.decision, Stop)
    return is_action and not (has_ended or turn.error)
