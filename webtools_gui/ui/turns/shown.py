"""The shown run's turns, and what the agent was sent of the shown page."""

import asyncio
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.run import Source
from webtools_gui.turns.agent_view import AgentView, agent_view
from webtools_gui.turns.transcript import Transcript, TranscriptReader, Turn
from webtools_gui.ui.core.context import WindowContext


def install(context: WindowContext) -> None:
    turns = Turns(context)
    context.actions.group("turns", "View")(
        "own",
        "Our Reading of the Page",
        lambda: turns.show_ours(not turns.prefers_ours),
        "Ctrl+U",
        "eye",
        lambda: turns.seen is not None,
        lambda: turns.prefers_ours,
        brief="Ours",
    )


class Turns(QObject):
    changed = Signal()
    """`transcript` is another."""
    seen_changed = Signal()
    """`seen`, `call` or `prefers_ours` is."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context.shell)
        self.transcript = Transcript()
        self.call: ModelCall | None = None
        """The call that was made on the shown page."""
        self.seen: AgentView | None = None
        self.seen_in = ""
        """Such as `turn 3`."""
        self.prefers_ours = False
        self._context = context
        self._reader: TranscriptReader | None = None
        self._by_step: dict[int, list[Turn]] = {}
        self._shown: tuple[object, ...] = ()
        self._wanted: tuple[int, int, str] | None = None
        context.run_swapped.connect(self._begin)
        context.step_saved.connect(self._catch_up)
        context.page_changed.connect(lambda: self._show(None, None))
        context.changed.connect(self._follow)

    @property
    def in_front(self) -> AgentView | None:
        """The agent's view, if the panels show it and not ours."""
        return None if self.prefers_ours else self.seen

    def kept_by(self, step: int) -> list[Turn]:
        """Return the turns that came between this step and the one before."""
        return self._by_step.get(step, [])

    def show_ours(self, is_wanted: bool) -> None:
        self.prefers_ours = is_wanted
        self._show(self.call, self.seen)

    def select(self, number: str, turn: Turn | None = None) -> None:
        """Select the element that the agent knows by `number`, on the page of `turn` or on the shown one."""
        if turn:
            self._wanted = turn.step, turn.position, number
            self._context.show_step(turn.step, before=True, call=turn.position)
        elif self.seen and (index := self.seen.indexes.get(number)):
            self._context.shell.banner.clear()
            self._context.selection.select(index)
        else:
            self._context.selection.select(None)
            self._context.shell.banner.show_message(self._why_not(number), "info")

    def _why_not(self, number: str) -> str:
        if not (self.seen and (listed := self.seen.sent.by_number.get(number))):
            return f"The newest page in this prompt has no element {number}."
        if self.seen.is_other_page:
            return f"Element {number} is of another page than the one that was open."
        return f"{number} is a {listed.kind} in the prompt. WebTools lists no element that is surely it."

    def _begin(self) -> None:
        view = self._context.view
        self._context.tasks.cancel(self)
        self._reader = TranscriptReader(view) if view and view.run.source is Source.OUTSIDE else None
        self._take(Transcript())
        self._catch_up()

    def _catch_up(self) -> None:
        async def read(reader: TranscriptReader) -> None:
            self._take(await reader.read())

        if self._reader:
            self._context.tasks.start(read(self._reader), key=self)

    def _take(self, transcript: Transcript) -> None:
        if transcript != self.transcript:
            self.transcript, self._by_step = transcript, {}
            for turn in transcript.turns:
                self._by_step.setdefault(turn.step, []).append(turn)
            self.changed.emit()
            self._follow()

    def _follow(self) -> None:
        context = self._context
        held = None if context.is_past else context.workbench.held_reply
        pending = None if context.is_past or not context.pending else context.workbench.pending_calls
        made = held or (pending[-1] if pending else None)
        is_program = bool(self._reader and context.shows_live_run)
        live = made if is_program else None
        turn, is_own = (None, True) if live else self._turn_of_page()
        shown = (context.page, live, turn, is_own)
        if list(map(id, shown)) != list(map(id, self._shown)) or self._wanted:
            self._shown = shown
            context.tasks.start(self._compare(live, turn, is_own), key=(self, "page"))

    def _turn_of_page(self) -> tuple[Turn | None, bool]:
        """Return the turn to show, and whether it was asked on this very page and not on an earlier one."""
        context = self._context
        if context.step is None:
            return None, False
        number = context.step.number + (not context.is_before)
        here = self.kept_by(number)
        if context.is_before and context.call is not None and context.call < len(here):
            return here[context.call], True
        if here:
            with_page = [turn for turn in here if turn.has_page] or here
            return with_page[-1 if context.is_before else 0], True
        return next(
            (t for t in reversed(self.transcript.turns) if t.step < number and t.has_page), None
        ), False

    async def _compare(self, call: ModelCall | None, turn: Turn | None, is_own: bool) -> None:
        context, page = self._context, self._context.page
        if turn and (view := context.view):
            call = (await view.calls(await view.step(turn.step)))[turn.position]
        seen = await asyncio.to_thread(agent_view, call.prompt, page) if call else None
        if seen and not is_own:  # The page has changed since, so what it lacked then is not known.
            seen = None if seen.is_other_page else replace(seen, missing=(), missing_content=(), cuts=())
        self.seen_in = f"turn {turn.number}" if turn else "this turn"
        self._show(call if is_own else None, seen)
        if turn and self._wanted and self._wanted[:2] == (turn.step, turn.position) and context.is_before:
            number, self._wanted = self._wanted[2], None
            self.select(number)

    def _show(self, call: ModelCall | None, seen: AgentView | None) -> None:
        self.call, self.seen = call, seen
        front = self.in_front
        is_numbered = front and not front.is_other_page
        self._context.selection.relabel(
            front.numbers if front and is_numbered else None, seen.missing if seen else ()
        )
        self._context.actions.refresh()
        self.seen_changed.emit()
