"""Ways to begin: the demo shop, an address, a file or a new run, and the first screen that offers them."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from webtools_gui.runs.view import RunView
from webtools_gui.ui.actions import Action
from webtools_gui.ui.context import Context
from webtools_gui.ui.page.navigation import navigate
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import STRETCH, button, column, framed, label, row

_KINDS = "Recordings and sequences (*.webtools *.json *.jsonl);;All files (*)"


def install(context: Context) -> None:
    screen, shell = StartScreen(context), context.shell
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
        Action("open.start", "First Screen", lambda: shell.show_screen(shell.welcome), "File", icon="home"),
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


class StartScreen(QObject):
    """Carries out what the first screen offers. Other features add their own ways to begin to `sections`."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.shell)
        self._context = context
        self._demo_url: str | None = None
        welcome = context.shell.welcome
        self.address, self.sections = welcome.address, welcome.sections
        self._demos = row()
        self._demo_section = framed(column(label("Debug a broken run", "strong"), row(self._demos, STRETCH)))
        self._demo_section.hide()
        self.sections.addWidget(self._demo_section)
        context.actions.added.connect(self._offer_demo)

    def _offer_demo(self, action: Action, shown: QAction) -> None:
        if action.id.startswith("demo."):
            self._demos.addWidget(button(action.title, shown.trigger))
            self._demo_section.show()

    def open_address(self, typed: str) -> None:
        navigate(self._context, typed)

    def open_file(self) -> None:
        self._context.tasks.start(choose_file(self._context))

    def demo_url(self) -> str:
        """Starts the demo shop if need be. It runs until the window closes."""
        if self._demo_url is None:
            from webtools_gui.demo import DemoShop

            self._demo_url = self._context.closing.enter_context(DemoShop(None)).url
        return self._demo_url

    def serve_if_demo(self, url: str) -> None:
        """The demo shop ends with its window, so a later one starts it again for a run that was there."""
        from webtools_gui.demo.server import USUAL_PORT

        if f"{url}/".startswith(f"http://127.0.0.1:{USUAL_PORT}/"):
            self.demo_url()

    def open_demo(self) -> None:
        navigate(self._context, self.demo_url())
