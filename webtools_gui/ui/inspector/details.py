"""Shows one element's report."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from webtools_gui.browser.live.inspector import Node
from webtools_gui.exchange.exporters.script import CannotExportError
from webtools_gui.exchange.exporters.snippets import LANGUAGES, snippets_of
from webtools_gui.ui.core import theme
from webtools_gui.ui.inspector.reports import ElementReport
from webtools_gui.ui.widgets.basics import (
    column,
    combo_box,
    empty_layout,
    form,
    framed,
    icon_button,
    label,
    row,
    set_tone,
    show_text,
)
from webtools_gui.ui.widgets.lines import ElidedLink
from webtools_gui.ui.widgets.wrapping import WrappedLabel


class Details(QFrame):
    node_chosen = Signal(Node)
    node_hovered = Signal(object)
    """A `Node`, or None."""

    def __init__(self) -> None:
        super().__init__()
        self.report: ElementReport | None = None
        self.title = label(tone="strong", wrap=True, selectable=True)
        self.standing = label(wrap=True)
        self.why = label(wrap=True, selectable=True)
        self.obstacles = label(tone="warning", wrap=True, selectable=True)
        self.prompt = label(wrap=True, selectable=True)
        self.language = combo_box("Language of the locators", {name: name for name in LANGUAGES})
        self.language.setMinimumWidth(1)
        self.language.currentIndexChanged.connect(self._show_locators)
        self.snippets: list[str] = []
        self._beneath, self._locators, self._rest = (column(gap=theme.TIGHT) for _ in range(3))
        verdict = column(
            self.standing, self.why, self.obstacles, self.prompt, margin=theme.GAP, gap=theme.TIGHT
        )
        heading = row(label("Locators", "strong"), self.language, grow=self.language)
        self.setLayout(
            column(self.title, framed(verdict, "card"), self._beneath, heading, self._locators, self._rest)
        )

    def show_report(self, report: ElementReport, prompt: str, beneath: Sequence[Node] = ()) -> None:
        self.report = report
        self.title.setText(report.title)
        self.standing.setText(
            f"In the element list, as [{report.index}]" if report.index else "Not in the element list"
        )
        set_tone(self.standing, "good" if report.index else "warning")
        self.why.setText(report.why)
        show_text(self.obstacles, " ".join(report.obstacles))
        self.prompt.setText(prompt)
        self._show_locators()
        empty_layout(self._rest)
        facts = form({key: WrappedLabel(key, value) for key, value in report.facts.items() if value})
        facts.setVerticalSpacing(theme.TIGHT)
        self._rest.addWidget(framed(facts))
        empty_layout(self._beneath)
        # Whoever points at a covered link hits its cover, so the way to the link comes first.
        for place, title, nodes in (
            (self._beneath, "It covers", beneath),
            (self._rest, "Ancestors", report.ancestors),
            (self._rest, "Children", report.children),
        ):
            if nodes:
                place.addWidget(framed(column(label(title, "strong"), *map(self.link_to, nodes), gap=0)))

    def link_to(self, node: Node) -> QWidget:
        link = ElidedLink(f"[{node.index}] {node.label}" if node.index else node.label)
        link.clicked.connect(lambda: self.node_chosen.emit(node))
        link.hovered.connect(lambda is_over: self.node_hovered.emit(node if is_over else None))
        return link

    def _show_locators(self) -> None:
        empty_layout(self._locators)
        self.snippets = []
        if not (report := self.report):
            return
        try:
            self.snippets = snippets_of(report.target, self.language.currentData()) if report.target else []
            lack = report.no_target
        except CannotExportError as error:
            lack = f"None: {error}."
        for place, code in enumerate(self.snippets, 1):
            copy = icon_button(
                f"Copy locator {place}", "copy", partial(QApplication.clipboard().setText, code)
            )
            line = row(
                text := WrappedLabel(f"Locator {place}", code, code=True), copy, gap=theme.TIGHT, grow=text
            )
            line.setAlignment(copy, Qt.AlignmentFlag.AlignTop)
            self._locators.addWidget(framed(line))
        if not self.snippets:
            self._locators.addWidget(label(lack, "muted", wrap=True))
