"""The Operation tab: choose a kind, fill in its form, see its JSON and run it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QSizePolicy, QSplitter, QToolButton, QWidget

from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.operation import OFFERED, SPECS, BrowserOperation, OperationType
from webtools_gui.model.snapshot import Element
from webtools_gui.model.text import shorten
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.icons import operation_icon
from webtools_gui.ui.operations.drafting import default_kind, is_password
from webtools_gui.ui.operations.form import OperationForm
from webtools_gui.ui.widgets.basics import (
    STRETCH,
    button,
    column,
    flat_button,
    framed,
    label,
    menu_text,
    popup_menu,
    row,
    set_tone,
)
from webtools_gui.ui.widgets.code import CodeView

_KINDS_IN_A_COLUMN = 7


def install(context: WindowContext) -> None:
    panel = OperationPanel(context)
    context.shell.dock_area.add_tab("Operation", panel)
    context.selection.activated.connect(panel.operate)
    context.actions.group("operation", "Page")("run", "Run Operation", panel.run_button.click, "Ctrl+Return")


class OperationPanel(QSplitter):
    """Runs the form or, once the person has changed it, the JSON."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._context = context
        self._json_is_edited = False
        self.form = OperationForm(context.selection, context.tasks)
        self.kinds = {kind: self._kind_button(kind) for kind in OFFERED}
        self.summary = label(tone="strong", wrap=True)
        self.verdict = label(wrap=True)
        self.run_button = button("Run operation", self._run, primary=True)
        self.json = CodeView("Operation JSON", "json", context.theme, editable=True)
        self.json.setPlaceholderText("Paste an operation, or a list of them")
        self.form.timeout.setFixedWidth(96)
        self._buttons = [self.run_button]
        self._last_row = row(self.run_button, self.verdict, grow=self.verdict)
        heading = row(self.summary, label("Timeout"), self.form.timeout, grow=self.summary)
        middle = column(heading, self.form, self._last_row, margin=theme.GAP, grow=self.form)
        caption = row(label("JSON to send", "strong"), label("Edit it, or paste your own", "muted"), STRETCH)
        caption.setContentsMargins(theme.GAP, theme.GAP, theme.GAP, 0)
        side = framed(middle, "side")
        self.addWidget(framed(row(self._kind_grid(), side, gap=0, grow=side), "surface"))
        self.addWidget(framed(column(caption, self.json, gap=0, grow=self.json), "surface"))
        self.setSizes([7200, 2800])
        self.form.changed.connect(self._follow_form)
        self.form.submitted.connect(self.run_button.click)
        self.json.textChanged.connect(self._follow_json)
        context.page_changed.connect(self._follow_page)
        context.changed.connect(self._validate)
        self.kinds[OperationType.NAVIGATE].setChecked(True)

    def operations(self) -> list[BrowserOperation]:
        """What Run would send. Raises `WebToolsError` while that is incomplete."""
        draft = self.form.draft()
        return draft.read(self.json.toPlainText()) if self._json_is_edited else [draft.operation()]

    def add_command(self, text: str, tip: str, take: Callable[[list[BrowserOperation]], None]) -> None:
        """Add a button beside Run that hands over what Run would send."""

        def hand_over() -> None:
            take(self.operations())
            self._sent()

        self._buttons.append(made := button(text, hand_over))
        made.setToolTip(tip)
        self._last_row.insertWidget(len(self._buttons) - 1, made)
        QWidget.setTabOrder(self._buttons[-2], made)
        self._validate()

    def load(self, operation: BrowserOperation) -> None:
        """Show `operation` in its form, if it has one."""
        if operation.type not in self.kinds:
            return
        self.kinds[operation.type].setChecked(True)
        self.form.load(operation)
        self._context.shell.reveal(self.form)

    def operate(self, index: int, point: QPoint) -> None:
        """Do the natural thing with an element: click it, edit it or offer its options."""
        element = self._context.page.element(index)
        if element is None:
            return
        kind = default_kind(element)
        if why_disabled := self._context.why_disabled:
            self._context.shell.banner.show_message(why_disabled, "info")
        elif kind is OperationType.CLICK:
            self._context.perform(BrowserOperation(type=kind, element_index=index))
        elif kind is OperationType.SELECT:
            self._offer_options(element, point)
        else:
            shown = "" if is_password(element) or kind is OperationType.UPLOAD else element.value or ""
            self.kinds[kind].setChecked(True)
            self.form.picker.choose(index)
            self.form.value.setText(shown)
            self._context.shell.start_typing(self.form.value)

    def _offer_options(self, element: Element, point: QPoint) -> None:
        menu = popup_menu("Options", self)
        for option in element.options:
            select = BrowserOperation(type=OperationType.SELECT, element_index=element.index, value=option)
            if element.multiple:  # Choosing one adds it to the others, or takes it away.
                values = [each for each in element.options if (each in element.chosen) != (each == option)]
                select = select.model_copy(update={"value": None, "values": tuple(values)})
            item = menu.addAction(menu_text(shorten(option, 80)), partial(self._context.perform, select))
            item.setCheckable(True)
            item.setChecked(option in element.chosen)
        self._context.page_changed.connect(menu.close)
        menu.popup(point)

    def _kind_button(self, kind: OperationType) -> QToolButton:
        tip, icon = SPECS[kind].summary, operation_icon(kind)
        made = flat_button(f"{kind.value} form", kind.value, tip=tip, checkable=True, icon=icon)
        made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        made.toggled.connect(lambda checked: self._choose(kind) if checked else None)
        return made

    def _kind_grid(self) -> QWidget:
        grid, group = QGridLayout(), QButtonGroup(self)
        grid.setContentsMargins(theme.GAP, theme.GAP, theme.GAP, theme.GAP)
        grid.setSpacing(theme.TIGHT // 2)
        for place, kind_button in enumerate(self.kinds.values()):
            group.addButton(kind_button)
            grid.addWidget(kind_button, place % _KINDS_IN_A_COLUMN, place // _KINDS_IN_A_COLUMN)
        grid.setRowStretch(_KINDS_IN_A_COLUMN, 1)
        return framed(grid)

    def _choose(self, kind: OperationType) -> None:
        self.summary.setText(SPECS[kind].summary)
        self.form.set_kind(kind)

    def _follow_page(self) -> None:
        """A new page changes the form, but is no reason to lose pasted JSON."""
        with QSignalBlocker(self.form):
            self.form.show_page(self._context.page)
        if not self._json_is_edited:
            self._follow_form()

    def _follow_form(self) -> None:
        self.json.show_code(self.form.draft().preview(self._context.page))
        self._json_is_edited = False
        self._validate()

    def _follow_json(self) -> None:
        if self.json.document().isModified():
            self._json_is_edited = True
            self._validate()

    def _validate(self) -> None:
        problem, words = "", ""
        try:
            operations = self.operations()
            if self._json_is_edited:
                words = f"From the JSON: {shorten(', '.join(op.type for op in operations), 60)}"
        except WebToolsError as error:
            problem = shorten(str(error), 160)
        self.verdict.setText(self._context.why_disabled or problem or words)
        set_tone(self.verdict, "error" if problem and self._json_is_edited else "muted")
        for each in self._buttons:
            each.setEnabled(not problem and not self._context.why_disabled)

    def _run(self) -> None:
        self._context.perform(*self.operations(), then=self._sent)

    def _sent(self) -> None:
        self.form.forget_values()
        self._follow_form()
