"""The sequence that the window has open, and what was last said about it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from PySide6.QtCore import QObject, Signal

from webtools_gui.model.run import Step
from webtools_gui.sequencer.editor import SequenceEditor
from webtools_gui.sequencer.playback import Playback
from webtools_gui.ui.core.context import WindowContext


@dataclass(frozen=True)
class Report:
    """A few words under the steps, with more on request."""

    summary: str = ""
    tone: str = "info"
    details: tuple[str, ...] = ()
    offers: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    """What the person may do about it, by the words on its button."""


class OpenSequence(QObject):
    """What the parts of the Sequence panel share."""

    edited = Signal()
    reported = Signal()
    wanted = Signal()
    """The panel should come forward."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.context = context
        self.editor = SequenceEditor()
        self.playback: Playback | None = None
        """The latest."""
        self.report = Report()
        self.editor.subscribe(self.edited.emit)
        self.edited.connect(context.actions.refresh)

    @property
    def name(self) -> str:
        return self.editor.path.name if self.editor.path else "Untitled"

    def show_message(self, report: Report) -> None:
        self.report = report
        self.reported.emit()

    def played(self, position: int) -> Step | None:
        """What the latest replay made of a step, unless that has been edited or moved since."""
        return self.playback.step_at(position) if self.playback and self._is_as_played(position) else None

    def is_next(self, position: int) -> bool:
        return bool(self.playback and self.playback.position == position and self._is_as_played(position))

    def _is_as_played(self, position: int) -> bool:
        then = self.playback.sequence.steps if self.playback else ()
        return position < len(then) and then[position] == self.editor.sequence.steps[position]
