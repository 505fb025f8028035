"""The first screen's heading and ways to begin. It is up, and takes input, while the rest still loads."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QFrame, QLabel, QWidget

from webtools_gui.ui.core import theme
from webtools_gui.ui.widgets.basics import STRETCH, button, column, framed, label, line_edit, row, scrolling


class StartActions(Protocol):
    def debug_command(self, typed: str, folder: str, *, pauses: bool) -> None: ...

    def choose_folder(self) -> None: ...

    def open_address(self, typed: str) -> None: ...

    def open_demo(self) -> None: ...

    def open_file(self) -> None: ...


class Welcome(QFrame):
    """Keeps the person's latest request until there are `StartActions` to run it."""

    def __init__(self, icon: QIcon) -> None:
        super().__init__()
        self.setProperty("tone", "surface")
        self._actions: StartActions | None = None
        self._request: Callable[[StartActions], None] | None = None
        logo = QLabel()
        logo.setPixmap(icon.pixmap(QSize(56, 56), self.devicePixelRatioF()))
        purpose = label("See a page as an agent does, step its decisions, and export a script.", "muted")
        self.address = line_edit("Address to open", "Type an address, such as example.com")
        open_address = button("Open", lambda: self.ask_for_address(self.address.text()))
        self.address.returnPressed.connect(open_address.click)
        actions = row(
            self.address,
            open_address,
            button("Try the demo shop", self.ask_for_demo),
            button("Open a file…", lambda: self._ask(lambda actions: actions.open_file())),
            grow=self.address,
        )
        others = framed(column(label("Or look at a page", "strong"), actions))
        heading = row(logo, column(label("WebTools", "title"), purpose, gap=0), STRETCH, gap=theme.WIDE)
        self._sections = column(heading, self._debug_card(), others, gap=theme.WIDE)
        middle = framed(self._sections)
        middle.setFixedWidth(640)
        # Hung from the top, so that the card stays under the pointer when sections appear below it.
        layout = column(row(STRETCH, middle, STRETCH), STRETCH)
        layout.setContentsMargins(theme.WIDE, theme.WIDE, theme.WIDE, theme.WIDE)
        self.setLayout(column(scrolling(layout)))

    def _debug_card(self) -> QFrame:
        self.command = line_edit("Command of your agent", "Its command, such as: python agent.py")
        self.folder = line_edit("Folder to run it in")
        self.folder.setText(str(Path().absolute()))
        self.pauses = QCheckBox("Pause at its first step")
        start = button("Debug", self._ask_to_debug, primary=True)
        self.command.returnPressed.connect(start.click)
        browse = button("Choose…", lambda: self._ask(lambda actions: actions.choose_folder()))
        about = label("It runs unchanged: Playwright, browser-use, Puppeteer or Stagehand.", "muted")
        lines = (
            row(label("Debug my agent", "strong"), about, STRETCH),
            row(self.command, start, grow=self.command),
            row(label("In"), self.folder, browse, self.pauses, grow=self.folder),
        )
        return framed(column(*lines, margin=theme.WIDE), "card")

    def _ask_to_debug(self) -> None:
        typed, folder, pauses = self.command.text(), self.folder.text(), self.pauses.isChecked()
        self._ask(lambda actions: actions.debug_command(typed, folder, pauses=pauses))

    def add_section(self, section: QWidget, *, first: bool = False) -> None:
        """Add a way to begin, under the card."""
        self._sections.insertWidget(2 if first else -1, section)

    def ask_for_address(self, typed: str) -> None:
        self._ask(lambda actions: actions.open_address(typed))

    def ask_for_demo(self) -> None:
        self._ask(lambda actions: actions.open_demo())

    def set_actions(self, actions: StartActions) -> None:
        self._actions = actions
        self.run_request()

    def run_request(self) -> None:
        """Run the latest request, or run it again once its failure is fixed."""
        if self._actions and self._request:
            self._request(self._actions)

    def _ask(self, request: Callable[[StartActions], None]) -> None:
        self._request = request
        self.run_request()
