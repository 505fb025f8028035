"""The Prompt tab: exactly what a model was asked and what it answered, and asking it again."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from webtools_gui.agent.asking import Answer, prompt_for
from webtools_gui.brains.brain import AgentState
from webtools_gui.model.decision import Decision
from webtools_gui.model.model_call import ModelCall, Prompt
from webtools_gui.model.run import Source
from webtools_gui.pictures.sent import images_in
from webtools_gui.turns.transcript import Turn
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import SOURCES
from webtools_gui.ui.page.screenshot import ScreenshotPanel
from webtools_gui.ui.prompt.ask_dialog import AskDialog
from webtools_gui.ui.prompt.finding import TextMarks, lines_of
from webtools_gui.ui.prompt.images import SentImages
from webtools_gui.ui.prompt.parts import PromptParts, describe_call, describe_omissions, pretty
from webtools_gui.ui.turns.number_links import NumberLinks
from webtools_gui.ui.turns.panels import points_of
from webtools_gui.ui.turns.shown import Turns
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import (
    action_button,
    bar,
    column,
    combo_box,
    flat_button,
    framed,
    icon_button,
    label,
    line_edit,
    row,
    show_text,
    splitter,
)
from webtools_gui.ui.widgets.code import CodeView
from webtools_gui.ui.widgets.lazy import WhenVisible
from webtools_gui.ui.widgets.lines import ElidedLabel
from webtools_gui.ui.widgets.messages import EmptyState

_NO_STEP = "Step an agent, or choose one of its steps, to see exactly what its model was asked and answered."


def install(context: WindowContext) -> None:
    context.shell.dock_area.add_tab("Prompt", PromptPanel(context))


@dataclass(frozen=True)
class DecisionCalls:
    """A decision, pending or past, and the calls behind it. A brain that failed has only calls."""

    number: int
    source: Source
    decision: Decision | None
    calls: Sequence[ModelCall]
    state: Callable[[], Awaitable[AgentState]]


async def shown_question(context: WindowContext) -> DecisionCalls | None:
    view, step, pending = context.view, context.step, context.pending
    if view is None:
        return None
    if not context.is_past and (
        pending or context.workbench.held_reply or (context.workbench.pending_calls and view.run.error)
    ):
        number, hints = (pending.number, pending.hints) if pending else (len(view) + 1, ())
        state = partial(view.state_on, number, pending.snapshot if pending else context.page, hints)
        decision = (pending.proposed or pending.decision) if pending else None
        source = pending.source if pending else view.run.source
        return DecisionCalls(number, source, decision, context.workbench.pending_calls, state)
    if step is None:
        return None
    if not step.calls and (turn := context.part(Turns).transcript.turn_of(step.number)):
        step = await view.step(turn.step)
    state = partial(view.state_at, step.number)
    return DecisionCalls(
        step.number, step.source, step.proposed or step.decision, await view.calls(step), state
    )


def _has_words(call: ModelCall, words: str) -> bool:
    return any(
        words.casefold() in text.casefold() for text in (call.answer, *(e.text for e in call.prompt.parts))
    )


class PromptPanel(EmptyState):
    """The Prompt tab. For a step that no model decided, it shows what one would be asked."""

    def __init__(self, context: WindowContext) -> None:
        self._body = QWidget()
        super().__init__(self._body, "comment-discussion", _NO_STEP)
        self._context = context
        self._asked: DecisionCalls | None = None
        self._prompt = Prompt()
        self._seen: tuple[object, ...] = ()
        self.calls = combo_box("Call")
        self.summary = ElidedLabel()
        self.summary.setContentsMargins(theme.TIGHT, 0, 0, 0)
        self.left_out = flat_button("Show what was left out", tip="Mark it in Content and Elements")
        self.left_out.setProperty("tone", "link")
        self.raw = flat_button("Show the bodies as sent", "Raw", tip="The HTTP bodies", checkable=True)
        self.parts = PromptParts(context.theme)
        self.images = SentImages()
        self.reply = CodeView("Reply", "json", context.theme)
        self.finder = line_edit("Find in the prompt", "Find", icon="search")
        self.finder.setFixedWidth(150)
        self.found = label(tone="muted")
        self._reply_marks = TextMarks(self.reply)
        self._turns = context.part(Turns)
        self._is_sought = False
        self._earlier: set[str] | None = None
        self.verdict = label(wrap=True, tone="error")
        self.verdict.setContentsMargins(theme.GAP, theme.TIGHT, theme.GAP, theme.TIGHT)
        add = context.actions.group(
            "explain",
            "Debug",
            when=lambda: bool(context.step or context.pending or context.workbench.held_reply),
        )
        add(
            "ask",
            "Try Another Prompt or Model…",
            self._ask_again,
            "Ctrl+F7",
            "beaker",
            brief="Try another prompt or model",
        )
        dock_area = context.shell.dock_area
        context.actions.group("prompt", "View")(
            "tall",
            "Prompt at Full Height",
            self._toggle_height,
            "Ctrl+Shift+U",
            "screen-full",
            checked=lambda: dock_area.has_maximised_dock and self.isVisible(),
        )
        self._lay_out()
        self.calls.activated.connect(self._choose_call)
        self.finder.textChanged.connect(lambda: self._find())
        self.finder.textEdited.connect(lambda: setattr(self, "_is_sought", False))
        self.finder.returnPressed.connect(lambda: self._find(1))
        for text in (self.parts.text, self.reply):
            NumberLinks(text).clicked.connect(self._select_element)
        self._turns.changed.connect(self._follow)
        self.raw.toggled.connect(self._show)
        self.left_out.clicked.connect(self._show_left_out)
        self._lazy = WhenVisible(self, context.tasks, self._read)
        context.changed.connect(self._follow)

    def look_for(self, words: str) -> None:
        """Find words in the step that is about to be shown, in whichever of its calls has them."""
        self._is_sought = bool(words)
        self.finder.setText(words)
        self._lazy.invalidate()

    def _lay_out(self) -> None:
        again = action_button(self._context.actions["explain.ask"], text=True)
        above = icon_button("Previous match in the prompt", "arrow-up", lambda: self._find(-1))
        below = icon_button("Next match in the prompt", "arrow-down", lambda: self._find(1))
        finding = (self.finder, self.found, above, below)
        tall = action_button(self._context.actions["prompt.tall"])
        controls = bar(
            self.calls, self.summary, self.left_out, *finding, self.raw, again, tall, grow=self.summary
        )
        caption = row(label("Reply", "muted"))
        caption.setContentsMargins(theme.GAP, theme.TIGHT, 0, 0)
        reply = framed(column(caption, self.reply, self.verdict, gap=0, grow=self.reply), "surface")
        split = splitter(splitter(self.parts, self.images, 62), reply, 68)
        self._body.setLayout(column(controls, split, gap=0, grow=split))

    def _follow(self) -> None:
        context = self._context
        shown = (
            context.step,
            context.pending,
            context.workbench.held_reply,
            context.is_past,
            context.is_free,
            context.call,
            self._turns.transcript if context.is_past else None,
        )
        if list(map(id, shown)) != list(map(id, self._seen)):
            self._seen = shown
            self._lazy.invalidate()

    async def _read(self) -> None:
        asked = await shown_question(self._context)
        if asked and not asked.calls:
            self._prompt = await prompt_for(await asked.state())
        calls = asked.calls if asked else ()
        chosen = self._context.call if self._context.is_past else None
        if chosen is None and self._is_sought:
            chosen = next((at for at, call in enumerate(calls) if _has_words(call, self.finder.text())), None)
        chosen = len(calls) - 1 if chosen is None else min(chosen, len(calls) - 1)
        self._earlier = await self._lines_before(asked, chosen) if asked and calls else None
        self._asked = asked
        self.calls.clear()
        self.calls.addItems(
            [f"Call {n} of {len(calls)}{', failed' if c.error else ''}" for n, c in enumerate(calls, 1)]
        )
        self.calls.setCurrentIndex(chosen)
        self.calls.setVisible(len(calls) > 1)
        self.show_hint(None if asked else _NO_STEP)
        self._show()

    async def _lines_before(self, asked: DecisionCalls, place: int) -> set[str] | None:
        """Return the lines of the prompt before this one."""
        view, earlier = self._context.view, asked.calls[:place]
        kept = [turn.step for turn in self._turns.transcript.turns if turn.step < asked.number]
        if view and not earlier and 0 < (number := kept[-1] if kept else asked.number - 1) <= len(view):
            earlier = await view.calls(await view.step(number))
        return await asyncio.to_thread(lines_of, earlier[-1].prompt) if earlier else None

    def _turn(self) -> Turn | None:
        """Return the shown call's turn. One that is held has none yet."""
        kept = self._turns.kept_by(self._asked.number) if self._asked else []
        return next((turn for turn in kept if turn.position == self.calls.currentIndex()), None)

    def _choose_call(self) -> None:
        if turn := self._turn():
            self._context.show_step(turn.step, before=True, call=turn.position)
        self._show()

    def _select_element(self, number: str) -> None:
        self._context.shell.reveal(self._context.part(ScreenshotPanel))
        self._turns.select(number, self._turn())

    def _toggle_height(self) -> None:
        self._context.shell.reveal(self._body)
        self._context.shell.dock_area.toggle_maximised("Tools")
        self._context.actions.refresh()

    def _find(self, direction: int = 0) -> None:
        words = self.finder.text()
        found = [self.parts.find_words(words, direction), self._reply_marks.find(words, direction)]
        self.found.setText("No match" if words and not any(found) else "")

    def _show(self) -> None:
        if (asked := self._asked) is None:
            return
        call = asked.calls[self.calls.currentIndex()] if asked.calls else None
        prompt, is_raw = call.prompt if call else self._prompt, self.raw.isChecked()
        body = pretty(call.request) if call and (is_raw or not prompt.parts) else None
        self.parts.show_prompt(prompt, body, earlier=self._earlier, newest=asked.source is Source.OUTSIDE)
        self.images.show_images(images_in(call.request) if call else [], points_of(call) if call else [])
        self.reply.show_code(pretty(call.reply if is_raw else call.answer or call.reply) if call else "")
        self.reply.setPlaceholderText("No reply came." if call else "No model was asked.")
        unasked = f"decided by {SOURCES[asked.source]}, with no model call. A model would be asked this."
        if (view := self._context.view) and view.run.command and not view.run.usage.tokens:
            unasked = "no model call was seen in this run. Outside Python and Node, it takes --relay."
        elif asked.source is Source.OUTSIDE:
            unasked = "no model call that WebTools saw led to it. Our own agent would be asked this."
        turn = self._turn()
        place = f"Turn {turn.number}" if turn else f"Step {asked.number}"
        self.summary.show_message(f"{place}: {describe_call(call) if call else unasked}")
        first = call.first_answer if call else None
        changed = "" if first is None else f"You changed this. The model said: {first}"
        show_text(
            self.verdict, (call.error or changed or (turn.problem if turn else ""))[:400] if call else ""
        )
        self.left_out.setText(describe_omissions(prompt))
        self.left_out.setVisible(bool(call) and prompt.was_cut)
        self.raw.setEnabled(call is not None)
        if self.finder.text():
            self._find()

    def _show_left_out(self) -> None:
        context = self._context
        if self._asked and self._asked.number <= len(context.view or ()):
            context.show_step(self._asked.number, before=True)
        for title in ("Content", "Elements"):
            context.shell.reveal(context.shell.dock_area.docks[title])

    async def _ask_again(self) -> None:
        if asked := await shown_question(self._context):
            state = await asked.state()
            is_shown = self._asked is not None and self._asked.calls == asked.calls
            call = asked.calls[self.calls.currentIndex() if is_shown else -1] if asked.calls else None
            prompt = call.prompt if call and call.prompt.parts else await prompt_for(state)
            who = call.model if call and call.model else SOURCES[asked.source]
            await dialogs.answer(AskDialog(self._context, state, prompt, Answer(who, asked.decision, call)))
