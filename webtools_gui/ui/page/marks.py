"""Marks in Content and Elements: what the shown step changed, and what a model was not shown."""

import asyncio

from PySide6.QtWidgets import QLabel

from webtools_gui.matching.changes import Changes
from webtools_gui.model.model_call import Prompt
from webtools_gui.model.run import PageRef
from webtools_gui.model.text import shorten
from webtools_gui.runs.view import RunView
from webtools_gui.turns.agent_view import AgentView
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import counted
from webtools_gui.ui.page.content import ContentPanel
from webtools_gui.ui.page.elements import ElementsPanel
from webtools_gui.ui.page.paged_text import Span, spans_of_lines
from webtools_gui.ui.turns.shown import Turns
from webtools_gui.ui.widgets.basics import label, set_tone, show_text
from webtools_gui.ui.widgets.panels import Panel


def install(context: WindowContext) -> None:
    marks = Marks(context)
    context.changed.connect(marks.follow)
    context.part(Turns).seen_changed.connect(marks.follow)
    context.closing.callback(context.changed.disconnect, marks.follow)


class Marks:
    def __init__(self, context: WindowContext) -> None:
        self._context = context
        self._content, self._elements = context.part(ContentPanel), context.part(ElementsPanel)
        self._content_key, self._elements_key = _add_key(self._content), _add_key(self._elements)
        self._turns = context.part(Turns)
        self._seen: tuple[object, ...] = ()

    def follow(self) -> None:
        context = self._context
        shown = (context.page, context.step, context.pending, self._turns.seen, self._turns.in_front)
        if list(map(id, shown)) != list(map(id, self._seen)):
            if not self._seen or context.page is not self._seen[0]:
                self._elements.show_remarks({})
            self._seen = shown
            context.tasks.start(self._mark(), key=self)

    async def _mark(self) -> None:
        page, (number, prompt), changes = self._context.page, await self._prompt(), await self._changes()
        seen, is_sent_shown, of = self._turns.seen, self._turns.in_front is not None, f"step {number}"
        if seen:
            prompt = Prompt(omitted_elements=seen.missing, omitted_content=seen.missing_content)
            of = self._turns.seen_in
        remarks: dict[int, tuple[str, str]] = {}
        spans = [Span(start, end, "unseen") for start, end in prompt.omitted_content]
        on_content, on_elements = [], []
        if changes and self._context.is_before:
            lines, elements, word = changes.removed_lines, changes.removed, "gone"
            remarks |= {old.index: ("changes", "accent") for old, _ in changes.changed}
        elif changes:
            lines, elements, word = changes.added_lines, changes.added, "new"
            remarks |= {new.index: ("changed", "accent") for _, new in changes.changed}
        else:
            lines, elements, word = [], [], ""
        if lines and self._context.step:
            spans += await asyncio.to_thread(spans_of_lines, page.content, lines, "changed")
            on_content.append(
                f"Shaded: {counted(len(lines), 'line')} {word} after step {self._context.step.number}."
            )
        remarks |= {each.index: (word, "accent") for each in elements}
        remarks |= dict.fromkeys(prompt.omitted_elements, ("not in prompt", "warning"))
        if prompt.omitted_content:
            on_content.append(f"Struck out: not in the prompt of {of}.")
        if seen and is_sent_shown:
            on_content = _about_sent(seen, of)
        if prompt.omitted_elements:
            on_elements.append(f"{len(prompt.omitted_elements):,} not in the prompt of {of}.")
        self._content.show_spans(page.content, spans)
        self._elements.show_remarks(remarks)
        is_amiss = seen and is_sent_shown and (seen.is_other_page or seen.cuts or seen.missing_content)
        set_tone(self._content_key, "warning" if is_amiss else "muted")
        show_text(self._content_key, " ".join(on_content))
        show_text(self._elements_key, " ".join(on_elements))

    async def _prompt(self) -> tuple[int, Prompt]:
        """The prompt that was made from the shown page, and its step."""
        context, view, step = self._context, self._context.view, self._context.step
        pending, calls = context.pending, context.workbench.pending_calls
        if not context.is_past:
            is_asked = pending and calls and pending.snapshot.content == context.page.content
            if pending and is_asked:
                return pending.number, calls[-1].prompt
        if view is None or step is None:
            return 0, Prompt()
        if context.is_past and not context.is_before and step.number < len(view):
            shown, step = step.after, await view.step(step.number + 1)
        else:
            shown = step.before if context.is_before else step.after
        if step.calls and _is_same(shown, step.before):
            return step.number, (await view.calls(step))[-1].prompt
        return 0, Prompt()

    async def _changes(self) -> Changes | None:
        """Return what the shown step changed. On another page everything is new, which says nothing."""
        view: RunView | None = self._context.view
        step = self._context.step
        if not (view and step and step.before and step.after) or step.before.url != step.after.url:
            return None
        if _is_same(step.before, step.after):
            return None
        page, is_before = self._context.page, self._context.is_before
        return await view.changes(step, before=page if is_before else None, after=None if is_before else page)


def _about_sent(seen: AgentView, turn: str) -> list[str]:
    if seen.is_other_page:
        return [f"The newest page in the prompt of {turn} is not the one that WebTools read then."]
    lacks = f"It lacks {counted(len(seen.missing_content), 'line')} of the page, struck out in Ours."
    cuts = [f"Cut: {shorten(cut.why, 90)}." for cut in seen.cuts[:3]]
    return [f"From the prompt of {turn}.", *cuts, *([lacks] if seen.missing_content else [])]


def _is_same(one: PageRef | None, other: PageRef | None) -> bool:
    return one is not None and other is not None and one.signature == other.signature != ""


def _add_key(panel: Panel) -> QLabel:
    """The line under a panel that says what its marks mean."""
    key = label(tone="muted", wrap=True)
    key.setFont(theme.font(theme.SMALL))
    key.setContentsMargins(theme.GAP, theme.TIGHT, theme.GAP, theme.TIGHT)
    key.hide()
    panel.add_at_foot(key)
    return key
