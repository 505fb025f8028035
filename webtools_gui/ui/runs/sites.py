"""The recorded site of a run that the window shows."""

from PySide6.QtWidgets import QCheckBox

from webtools_gui.runs.site import StoredSite
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core.context import WindowContext


async def site_of(context: WindowContext, view: RunView) -> StoredSite | None:
    """A live run's is stored first, as far as it has come."""
    if view is context.workbench.view and context.is_free:
        await context.workbench.store_site()
    return await StoredSite.of(view)


def offline_choice() -> QCheckBox:
    return QCheckBox("Offline: the run's recorded site answers, and nothing is sent")
