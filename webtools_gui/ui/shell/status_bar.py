"""The status bar, the line of progress and the window's title."""

from PySide6.QtWidgets import QSizePolicy

from webtools_gui.agent.events import Status
from webtools_gui.model.text import shorten
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import counted, http_status, totals
from webtools_gui.ui.widgets.basics import label

_STATUSES = {
    Status.IDLE: "Ready",
    Status.OPENING: "Opening the browser…",
    Status.DECIDING: "Deciding… Esc cancels",
    Status.PAUSED: "Paused",
    Status.EXECUTING: "Working… Esc cancels",
    Status.TAKEN_OVER: "The agent is waiting",
}


def install(context: WindowContext) -> None:
    shell = context.shell
    figures, status = label(tone="muted"), label()
    figures.setAccessibleName("Page and run")
    figures.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    status.setAccessibleName("Status")
    # Permanent, since a menu's empty status tip would hide any other.
    shell.statusBar().addPermanentWidget(figures, 1)
    shell.statusBar().addPermanentWidget(status)

    def follow() -> None:
        page, state = context.page, context.workbench.status
        parts = [http_status(page.status_code)] if page.status_code else []
        parts += [counted(len(page.tabs), "tab")] if len(page.tabs) > 1 else []
        parts += ["more page below"] if page.has_more_content else []
        parts += (
            [*totals(context.view.run), f"run {shorten(context.view.run.id, 40)}"] if context.view else []
        )
        figures.setText("  ·  ".join(parts))
        # An outside agent may say nothing for hours, and a moving line would be drawn all that time.
        awaits_call = state is Status.DECIDING and context.workbench.external_agent is not None
        status.setText("Waiting for the agent's next call" if awaits_call else _STATUSES[state])
        is_still = awaits_call or (context.is_free and state is not Status.OPENING)
        shell.progress.setMaximum(1 if is_still else 0)
        shell.setWindowTitle(f"{shorten(page.title, 80)} – WebTools" if page.title else "WebTools")

    context.changed.connect(follow)
    follow()
