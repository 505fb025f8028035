"""The recorded site of a run that the window shows."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QCheckBox

from webtools_gui.exchange.recording_file import save_recording
from webtools_gui.model.errors import RunError
from webtools_gui.runs.site import StoredSite
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core.context import WindowContext


class SiteFiles(QObject):
    """The sites of offline replays and batches. A replay has none until it ends."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._folder = TemporaryDirectory()
        self._files: dict[str, Path] = {}
        self.destroyed.connect(self._folder.cleanup)

    @classmethod
    def of(cls, context: WindowContext) -> "SiteFiles":
        return context.shell.findChild(cls) or cls(context.shell)

    async def file_for(self, view: RunView) -> Path:
        """Return a recording with the site that answers this run's replay."""
        source = view.run.offline or view.run.member_of or view.run.id
        path = self._files.get(source) or Path(self._folder.name, f"{len(self._files)}.webtools")
        holder = view.run.id if await StoredSite.of(view) else source
        if await view.reader.load_run(holder):
            await save_recording(view.reader, holder, path, with_site=True)
        elif source not in self._files:
            raise RunError(
                f"This run was offline, on the site of the run {source!r}. Open its file, and replay that"
            )
        self._files[source] = path
        return path


async def store_live_site(context: WindowContext, view: RunView) -> None:
    """If it is the live run, store its site as far as it has come."""
    if view is context.workbench.view and context.is_free:
        await context.workbench.store_site()


async def site_of(context: WindowContext, view: RunView) -> StoredSite | None:
    await store_live_site(context, view)
    return await StoredSite.of(view)


def offline_choice() -> QCheckBox:
    return QCheckBox("Offline: the run's recorded site answers, and its pages send nothing")
