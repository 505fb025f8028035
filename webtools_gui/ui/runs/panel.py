"""The Runs tab."""

from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QWidget

from webtools_gui.model.base import Value
from webtools_gui.redaction.credentials import mask_url
from webtools_gui.runs.listing import ListedRun
from webtools_gui.runs.view import RunView
from webtools_gui.stores.protocol import RunStore
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.diff.screen import show_diff
from webtools_gui.ui.runs import commands
from webtools_gui.ui.runs.diagnoses import Diagnoses
from webtools_gui.ui.runs.following import StoredRunBanner
from webtools_gui.ui.runs.in_doubt import InDoubtBanner
from webtools_gui.ui.runs.labelling import ask_for_label
from webtools_gui.ui.runs.model import RunsModel, by_start, matches
from webtools_gui.ui.runs.polling import RunListPoller
from webtools_gui.ui.widgets.basics import bar, button, column, combo_box, line_edit
from webtools_gui.ui.widgets.messages import EmptyState
from webtools_gui.ui.widgets.tables import Table

_COLUMNS = {"State": 125, "Name": 0, "Findings": 150, "Brain": 120, "Steps": 55, "Records": 70}
_COLUMNS |= {"Tokens": 75, "Cost": 70, "Updated": 130, "Id": 185}
_SETTING, _REMEMBERED = "stores", 8
_NO_RUNS = "This store has no runs yet. Each run is saved as it goes."


class KnownStores(Value):
    """The remembered stores. Only URLs that hold no password."""

    urls: tuple[str, ...] = ()


def install(context: WindowContext) -> None:
    shell, panel = context.shell, RunsPanel(context)
    shell.add_banner(InDoubtBanner(context))
    shell.add_banner(StoredRunBanner(context))
    shell.dock_area.add_tab("Runs", panel)
    add = context.actions.group("open", "File")
    add("runs", "Browse Runs", lambda: shell.start_typing(panel.search), "Ctrl+Shift+O", "database")


class RunsPanel(QWidget):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self.watch = RunListPoller(context, self)
        self.runs = RunsModel(Diagnoses(self.watch, context.tasks), *_COLUMNS)
        self.table = Table("Runs", self.runs, *_COLUMNS.values())
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.stretch(1)
        self.content = EmptyState(self.table, "database", _NO_RUNS)
        self.search = line_edit("Search runs", "Search names, goals, ids, models and states", icon="search")
        self.address = line_edit("Store's URL", "Another store, such as redis://host", icon="database")
        known = context.settings.value(_SETTING, KnownStores()).urls
        self.stores = combo_box("Store", {"": "This window's store"} | {url: url for url in known})
        self.stores.setFixedWidth(200)
        self.address.setFixedWidth(260)
        self._open = button("Open", lambda: self._with_run(commands.open_run))
        self._resume = button("Resume", lambda: self._with_run(commands.resume_run))
        self._compare = button("Compare", lambda: context.tasks.start(self._compare_two()))
        self._compare.setToolTip("Choose two runs, with Ctrl")
        self._delete = button("Delete", lambda: context.tasks.start(self._delete_chosen()))
        self._label = button("Name and verdict…", lambda: self._with_run(self._label_run))
        buttons = (self._open, self._resume, self._label, self._compare, self._delete)
        controls = bar(self.search, self.stores, self.address, *buttons, grow=self.search)
        self.setLayout(column(controls, self.content, gap=0, grow=self.content))

        delete_key = QShortcut(QKeySequence(Qt.Key.Key_Delete), self.table, self._delete.click)
        delete_key.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.activated.connect(self._open.click)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(self._open.click)
        self.address.returnPressed.connect(self._connect)
        self.stores.activated.connect(lambda: self.watch.switch_to(self.stores.currentData() or None))
        self.watch.changed.connect(self._fill)
        self.watch.changed.connect(self._remember_store)
        self._fill()

    def _chosen(self) -> list[ListedRun]:
        return [self.runs.rows[cell.row()] for cell in self.table.selectionModel().selectedRows()]

    def _fill(self) -> None:
        """The order is that of the runs' starts, so that rows do not jump while workers write."""
        watch, chosen = self.watch, {each.run.id for each in self._chosen()}
        rows = by_start([each for each in watch.runs if matches(each, self.search.text())])
        scrolled = self.table.verticalScrollBar().value()
        self.runs.set_rows(rows)
        flags = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows
        for place in [at for at, each in enumerate(rows) if each.run.id in chosen] or [0][: len(rows)]:
            self.table.selectionModel().setCurrentIndex(self.runs.index(place, 0), flags)
        self.table.verticalScrollBar().setValue(scrolled)
        empty = "No run has all of those words." if watch.runs else _NO_RUNS
        self.content.show_hint(watch.problem or (None if rows else empty if watch.store else "Reading…"))
        self._enable()

    def _enable(self) -> None:
        chosen = [] if self.watch.problem else self._chosen()
        self._open.setEnabled(len(chosen) == 1)
        self._resume.setEnabled(len(chosen) == 1 and chosen[0].can_resume)
        self._label.setEnabled(len(chosen) == 1)
        self._compare.setEnabled(len(chosen) == 2)
        self._delete.setEnabled(bool(chosen))

    def _connect(self) -> None:
        if url := self.address.text().strip():
            self.watch.switch_to(url)

    def _remember_store(self) -> None:
        """List a store that has answered. One with a password is listed only until the window closes."""
        url, settings = self.watch.url, self._context.settings
        if not url or not self.watch.store:
            return
        if self.stores.findData(url) < 0:
            self.stores.addItem(mask_url(url), url)
            if mask_url(url) == url:
                urls = (url, *settings.value(_SETTING, KnownStores()).urls)[:_REMEMBERED]
                settings.save(_SETTING, KnownStores(urls=urls))
        self.stores.setCurrentIndex(self.stores.findData(url))
        if self.address.text().strip() == url:
            self.address.clear()

    def _with_run(self, command: Callable[[WindowContext, RunStore, str], Coroutine[Any, Any, None]]) -> None:
        if self.watch.store:
            self._context.tasks.start(command(self._context, self.watch.store, self._chosen()[0].run.id))

    async def _label_run(self, context: WindowContext, store: RunStore, run_id: str) -> None:
        await ask_for_label(context, await RunView.open(store, run_id))
        self.watch.refresh()

    async def _compare_two(self) -> None:
        runs = sorted((each.run for each in self._chosen()), key=lambda run: run.created_at)
        if store := self.watch.store:
            await show_diff(self._context, *[await RunView.open(store, run.id) for run in runs])

    async def _delete_chosen(self) -> None:
        if self.watch.store:
            try:
                await commands.confirm_and_delete(
                    self._context, self.watch.store, [e.run for e in self._chosen()]
                )
            finally:
                self.watch.refresh()
