"""The first screen's heading and ways to begin. It is up, and takes input, while the rest still loads."""

from collections.abc import Callable
from typing import Protocol

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from webtools_gui.ui import theme
from webtools_gui.ui.widgets.basics import STRETCH, button, column, framed, label, line_edit, row


class Ways(Protocol):
    def open_address(self, typed: str) -> None: ...

    def open_demo(self) -> None: ...

    def open_file(self) -> None: ...


class Welcome(QFrame):
    """Keeps the person's latest wish until there are `Ways` to grant it."""

    def __init__(self, icon: QIcon) -> None:
        super().__init__()
        self.setProperty("tone", "surface")
        self._ways: Ways | None = None
        self._wish: Callable[[Ways], None] | None = None
        logo = QLabel()
        logo.setPixmap(icon.pixmap(QSize(56, 56), self.devicePixelRatioF()))
        purpose = label("See a page as an agent does, step its decisions, and export a script.", "muted")
        self.address = line_edit("Address to open", "Type an address, such as example.com")
        open_address = button("Open", lambda: self.ask_for_address(self.address.text()))
        self.address.returnPressed.connect(open_address.click)
        ways = column(
            row(self.address, open_address, grow=self.address),
            row(
                button("Try the demo shop", self.ask_for_demo, primary=True),
                button("Open a file…", lambda: self._ask(lambda ways: ways.open_file())),
                label("The demo needs no key and no network.", "muted"),
                STRETCH,
            ),
            margin=theme.WIDE,
            gap=theme.WIDE,
        )
        heading = row(logo, column(label("WebTools", "title"), purpose, gap=0), STRETCH, gap=theme.WIDE)
        self._sections = column(heading, framed(ways, "card"), gap=theme.WIDE)
        middle = framed(self._sections)
        middle.setFixedWidth(640)
        # Hung from the top, so that the card stays under the pointer when sections appear below it.
        layout = column(row(STRETCH, middle, STRETCH), STRETCH)
        layout.setContentsMargins(theme.WIDE, 3 * theme.WIDE, theme.WIDE, theme.WIDE)
        self.setLayout(layout)

    def add_section(self, section: QWidget, *, first: bool = False) -> None:
        """Add a way to begin, under the card."""
        self._sections.insertWidget(2 if first else -1, section)

    def ask_for_address(self, typed: str) -> None:
        self._ask(lambda ways: ways.open_address(typed))

    def ask_for_demo(self) -> None:
        self._ask(lambda ways: ways.open_demo())

    def grant_with(self, ways: Ways) -> None:
        self._ways = ways
        self.grant()

    def grant(self) -> None:
        """Carry out the latest wish: also again, once what stood in its way is mended."""
        if self._ways and self._wish:
            self._wish(self._ways)

    def _ask(self, wish: Callable[[Ways], None]) -> None:
        self._wish = wish
        self.grant()
