"""The Search tab: words anywhere in the shown run."""

import asyncio

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from webtools_gui.analysis.search import SearchHit, search_run
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import counted
from webtools_gui.ui.page.content import ContentPanel
from webtools_gui.ui.page.elements import ElementsPanel
from webtools_gui.ui.prompt.panel import PromptPanel
from webtools_gui.ui.turns.shown import Turns
from webtools_gui.ui.widgets.basics import STRETCH, bar, column, icon_button, label, line_edit
from webtools_gui.ui.widgets.messages import EmptyState
from webtools_gui.ui.widgets.tables import Role, RowsModel, Table

_START = "Searches every step's decision, page, records, prompt, reply, console and network."
_PLACES = {place: place.capitalize() for place in ("content", "elements", "records", "program", "console")}
_PLACES |= {"network": "Network", "prompt": "Prompt", "reply": "Prompt"}
_MOST = 200
_TYPING_S = 0.15


def install(context: WindowContext) -> None:
    panel = SearchPanel(context)
    context.shell.dock_area.add_tab("Search", panel, on_demand=True)
    add = context.actions.group("content", "Edit")
    add("search", "Search the Run", lambda: context.shell.start_typing(panel.words), "Ctrl+Shift+F", "search")


class _Rows(RowsModel[SearchHit]):
    def text(self, row: SearchHit, column: int) -> str:
        return (str(row.step), row.place, row.excerpt)[column]

    def decorate(self, row: SearchHit, column: int, role: int) -> object:
        return theme.colour("muted") if role == Role.ForegroundRole and column < 2 else None


class SearchPanel(QWidget):
    """Choosing a hit shows its step, and finds the words in the panel or the tab where they stood."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self.words = line_edit("Search the run", "Search the run", icon="search")
        self.words.setFixedWidth(360)
        self.count = label(tone="muted")
        self._rows = _Rows("Step", "Where", "Found")
        self.table = Table("Hits", self._rows, 60, 100)
        self.body = EmptyState(self.table, "search", _START)
        close = icon_button("Close the search", "close", lambda: context.shell.dock_area.hide_tab(self))
        self.setLayout(column(bar(self.words, self.count, STRETCH, close), self.body, gap=0, grow=self.body))
        self.words.textChanged.connect(self._start)
        self.words.returnPressed.connect(self._start)
        self.table.selectionModel().selectionChanged.connect(self._go)
        self.table.clicked.connect(self._open_place)
        self.table.activated.connect(self._open_place)
        context.run_swapped.connect(self.words.clear)

    def _start(self) -> None:
        self._rows.set_rows([])
        self.count.clear()
        self._context.tasks.cancel(self)
        if self.words.text().strip():
            self.body.show_hint("Searching…")
            self._context.tasks.start(self._search(), key=self, report=self.body.show_hint)
        else:
            self.body.show_hint(_START)

    async def _search(self) -> None:
        await asyncio.sleep(_TYPING_S)
        view = self._context.view
        hits = await search_run(view, self.words.text(), _MOST) if view else []
        self._rows.set_rows(hits)
        self.count.setText(("The first " if len(hits) == _MOST else "") + counted(len(hits), "hit"))
        self.body.show_hint(None if hits else "Nothing in this run has these words.")

    def _go(self) -> None:
        if chosen := self.table.selectedIndexes():
            hit, context = self._rows.rows[chosen[0].row()], self._context
            context.show_step(hit.step, before=hit.is_before)
            words = self.words.text().strip()
            if hit.place == "content":  # It was our reading that had the words.
                context.part(Turns).show_ours(True)
            context.part(PromptPanel).look_for(words if hit.place in ("prompt", "reply") else "")
            context.part(ContentPanel).finder.setText(words if hit.place == "content" else "")
            context.part(ElementsPanel).filter.setText(words if hit.place == "elements" else "")

    def _open_place(self, cell: QModelIndex) -> None:
        """Not on the arrow keys, since another tab takes the place of the hits."""
        dock_area, title = self._context.shell.dock_area, _PLACES.get(self._rows.rows[cell.row()].place)
        if title in dock_area.docks:
            self._context.shell.reveal(dock_area.docks[title])
        elif title:
            dock_area.tabs.open(title)
