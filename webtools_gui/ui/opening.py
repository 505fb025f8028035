"""Ways to begin: the demo shop, an address, a file or a new run, and the first screen that offers them."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QFrame, QLabel

from webtools_gui.agent.view import RunView
from webtools_gui.ui import theme
from webtools_gui.ui.actions import Action
from webtools_gui.ui.context import Context
from webtools_gui.ui.page.navigation import navigate
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import STRETCH, button, column, framed, label, line_edit, row

_KINDS = "Recordings and sequences (*.webtools *.json *.jsonl);;All files (*)"


def install(context: Context) -> None:
    screen = StartScreen(context)
    context.shell.show_screen(screen)
    context.shell.dropped.connect(lambda path: context.tasks.start(open_path(context, path)))
    context.actions.add(
        Action(
            "open.new",
            "New Run",
            lambda: context.command(context.workbench.new_run()),
            "File",
            shortcut="Ctrl+N",
            icon="add",
        ),
        Action(
            "open.file",
            "Open…",
            lambda: choose_file(context),
            "File",
            shortcut="Ctrl+O",
            icon="folder-opened",
        ),
        Action("open.demo", "Open the Demo Shop", screen.open_demo, "File", icon="beaker"),
        Action("open.start", "First Screen", lambda: context.shell.show_screen(screen), "File", icon="home"),
    )


async def choose_file(context: Context) -> None:
    if path := await dialogs.file_to_open(context.shell, "Open", _KINDS):
        await open_path(context, path)


async def open_path(context: Context, path: Path) -> None:
    """Show what a file holds, and run none of it."""
    from webtools_gui.exchange.opening import open_file

    opened = context.closing.enter_context(await open_file(path))
    context.shell.banner.say(" ".join(opened.warnings), "warning")
    if opened.reader and opened.run_id:
        context.show_run(await RunView.open(opened.reader, opened.run_id))
    context.file_opened.emit(opened, path)


class StartScreen(QFrame):
    """What a start with no arguments shows. Other features add their own ways to begin to `sections`."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setProperty("tone", "surface")
        self._context = context
        self._demo_url: str | None = None
        logo = QLabel()
        logo.setPixmap(context.shell.windowIcon().pixmap(QSize(56, 56), self.devicePixelRatioF()))
        purpose = label("See a page as an agent does, step its decisions, and export a script.", "muted")
        self.address = line_edit("Address to open", "Type an address, such as example.com", icon="globe")
        open_address = button("Open", lambda: navigate(context, self.address.text()))
        self.address.returnPressed.connect(open_address.click)
        ways = column(
            row(self.address, open_address, grow=self.address),
            row(
                button("Try the demo shop", self.open_demo, primary=True),
                button("Open a file…", lambda: context.tasks.start(choose_file(context))),
                label("The demo needs no key and no network.", "muted"),
                STRETCH,
            ),
            margin=theme.WIDE,
            gap=theme.WIDE,
        )
        heading = row(logo, column(label("WebTools", "title"), purpose, gap=0), STRETCH, gap=theme.WIDE)
        self.sections = column(heading, framed(ways, "card"), gap=theme.WIDE)
        middle = framed(self.sections)
        middle.setFixedWidth(640)
        self.setLayout(column(STRETCH, row(STRETCH, middle, STRETCH), STRETCH, STRETCH, margin=theme.WIDE))

    def demo_url(self) -> str:
        """Starts the demo shop if need be. It runs until the window closes."""
        if self._demo_url is None:
            from webtools_gui.demo import DemoShop

            self._demo_url = self._context.closing.enter_context(DemoShop(None)).url
        return self._demo_url

    def open_demo(self) -> None:
        navigate(self._context, self.demo_url())
