"""The dialog in which a step's prompt is edited and asked again, with the answers side by side."""

from PySide6.QtWidgets import QDialog, QFrame

from webtools_gui.agent.asking import Answer, ask_aside
from webtools_gui.brains.brain import AgentState
from webtools_gui.model.decision import Act, Extract
from webtools_gui.model.model_call import Prompt
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import shorten
from webtools_gui.ui.agent.brains import BrainPicker
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.prompt.parts import PromptParts, describe_call
from webtools_gui.ui.widgets.basics import (
    STRETCH,
    button,
    column,
    framed,
    label,
    number_box,
    row,
    scrolling,
    set_tone,
    splitter,
    tooltip,
)

_MOST_AT_ONCE = 8
_CARD_WIDTH = 256


class AskDialog(QDialog):
    def __init__(self, context: WindowContext, state: AgentState, prompt: Prompt, original: Answer) -> None:
        super().__init__(context.shell)
        self.setWindowTitle(f"Ask Again About Step {state.step}")
        self.resize(1100, 620)
        self._context, self._state = context, state
        self._original = original.call
        self.parts = PromptParts(context.theme, editable=True)
        self.parts.show_prompt(prompt)
        self.brains = BrainPicker(context)
        self.brains.about_rules.setText("The rules do not read the prompt. Choose a model to try it.")
        self.times = number_box("Times to ask", _MOST_AT_ONCE, suffix=" ×")
        self.problem = label(tone="error", wrap=True)
        self.cards = [AnswerCard("In the run")]
        self.cards[0].show_answer(original, state.snapshot)
        self._answers = row(STRETCH)
        self._shelf = scrolling(self._answers)
        self._lay_out(prompt)
        bar = self._shelf.horizontalScrollBar()
        bar.rangeChanged.connect(lambda _, most: bar.setValue(most))
        self.finished.connect(self._cancel)
        self.parts.text.setFocus()

    def _lay_out(self, prompt: Prompt) -> None:
        ask = button(
            "Ask",
            lambda: self._context.tasks.start(self._ask(), key=self, report=self.problem.setText),
            primary=True,
        )
        ask.setDefault(True)
        undo = button("Undo my edits", lambda: self.parts.show_prompt(prompt))
        commands = row(self.brains, column(row(self.times, ask), STRETCH), grow=self.brains, gap=theme.WIDE)
        about = label("Edit any part, choose who answers, and ask. Nothing here touches the run.", "muted")
        prompt_frame = framed(column(self.parts, margin=1), "card")
        upper = column(row(about, STRETCH, undo), prompt_frame, commands, self.problem, grow=prompt_frame)
        # The run's own answer stays visible while the others scroll past it.
        pinned = scrolling(row(self.cards[0]))
        pinned.setFixedWidth(_CARD_WIDTH)
        self.cards[0].setMinimumWidth(_CARD_WIDTH // 2)  # It makes room for a scroll bar.
        split = splitter(framed(upper), framed(row(pinned, self._shelf)), 66, stacked=True)
        split.setHandleWidth(0)
        self.setLayout(
            column(split, row(STRETCH, button("Close", self.reject)), margin=theme.WIDE, grow=split)
        )

    async def _ask(self) -> None:
        self.problem.clear()
        brain, prompt = await self.brains.brain(), self.parts.prompt()

        async def fill(card: AnswerCard) -> None:
            answer = await ask_aside(brain, self._state, prompt, original=self._original)
            card.show_answer(answer, self._state.snapshot)

        for _ in range(self.times.value()):
            card = AnswerCard(f"Answer {len(self.cards)}", is_edited=self.parts.is_edited)
            self._answers.insertWidget(len(self.cards) - 1, card)
            self.cards.append(card)
            self._context.tasks.start(fill(card), key=card, report=card.show_failure)

    def _cancel(self) -> None:
        for key in (self, self.brains, *self.cards):
            self._context.tasks.cancel(key)


class AnswerCard(QFrame):
    def __init__(self, title: str, *, is_edited: bool = False) -> None:
        super().__init__()
        self.setProperty("tone", "card")
        self.setAccessibleName(title)
        self.setFixedWidth(_CARD_WIDTH)
        self._title, self._is_edited = title, is_edited
        self.heading, self.figures = label(title, "muted", wrap=True), label(tone="muted", wrap=True)
        self.decision = label("Asking…", "strong", wrap=True, selectable=True)
        self.reason = label(wrap=True, selectable=True)
        self.figures.setFont(theme.font(theme.SMALL))
        lines = (self.heading, self.decision, self.reason, STRETCH, self.figures)
        self.setLayout(column(*lines, margin=theme.GAP, gap=theme.TIGHT))

    def show_answer(self, answer: Answer, page: Snapshot) -> None:
        call, decision = answer.call, answer.decision
        self.heading.setText(self._title + (", to the edited prompt" if self._is_edited and call else ""))
        self.figures.setText(describe_call(call) if call else f"By {answer.who}, from the page and the goal")
        self.setToolTip(tooltip(call.answer if call else ""))
        if call and not call.error and (call.api or decision is None):
            self.decision.setText(shorten(decision.describe(), 160) if decision else "It answers")
            self.reason.setText(shorten(call.answer, 400))
            return
        if decision is None:
            self.show_failure((call and call.error) or "")
            return
        details = [shorten(str(list(decision.records)), 160)] if isinstance(decision, Extract) else []
        if isinstance(decision, Act):
            elements = (page.element(each.element_index) for each in decision.operation.holders[:3])
            details = [shorten(element.describe(), 120) for element in elements if element]
        self.decision.setText(shorten(decision.describe(), 160))
        self.reason.setText("\n".join([*details, shorten(decision.reason, 300)]))

    def show_failure(self, cause: str) -> None:
        self.decision.setText("No decision")
        self.reason.setText(shorten(cause, 400))
        set_tone(self.reason, "error")
