"""The sequence's steps as the rows of a table."""

from dataclasses import dataclass
from itertools import accumulate

from webtools_gui.agent.breakpoints import subject_of
from webtools_gui.model.operation import OperationType
from webtools_gui.model.run import Run, Source
from webtools_gui.model.sequence import SequenceStep
from webtools_gui.model.text import quote
from webtools_gui.redaction.sequences import mask_sequence
from webtools_gui.ui.core.formatting import for_user, outcome_of
from webtools_gui.ui.core.icons import STATUS_ICONS
from webtools_gui.ui.sequence.document import OpenSequence
from webtools_gui.ui.widgets.tables import RowsModel


@dataclass(frozen=True)
class State:
    """How a step stands: in a word, as an icon and in a colour of the theme."""

    word: str = ""
    icon: str = ""
    role: str = "muted"


def two_lines(step: SequenceStep) -> tuple[str, str]:
    """What it does to which element, and with which values."""
    if not (operation := step.operation):
        return "Extract", step.describe().removeprefix("Extract").strip()
    heading = operation.model_copy(update={"value": None}).describe()
    if not (operation.has_element or operation.fields):
        is_expect = operation.type is OperationType.EXPECT
        return heading if is_expect else operation.type.value, operation.value or step.reason
    return heading, ", ".join(map(quote, step.values)) or step.reason


class SequenceModel(RowsModel[int]):
    """The sequence as a table.

    A row is a position. Passwords that the sequence spells out are shown as placeholders.
    """

    def __init__(self, document: OpenSequence) -> None:
        super().__init__("Step")
        self.steps: tuple[SequenceStep, ...] = ()
        self._document = document
        self._numbers: list[int] = []

    def reload(self) -> None:
        self.steps = mask_sequence(self._document.editor.sequence).steps
        self._numbers = list(accumulate(int(not step.disabled) for step in self.steps))
        self.set_rows(range(len(self.steps)))

    @property
    def subject(self) -> str:
        """What a breakpoint on one of its steps belongs to."""
        return subject_of(Run(id="", goal=self._document.editor.sequence.title, source=Source.SEQUENCE))

    def number_in_run(self, position: int) -> int | None:
        """A step's number in a run of the whole sequence, which leaves out disabled steps."""
        return None if self.steps[position].disabled else self._numbers[position]

    def has_breakpoint(self, position: int) -> bool:
        number, breakpoints = self.number_in_run(position), self._document.context.workbench.breakpoints
        return number is not None and any(each.enabled for each in breakpoints.at_step(number, self.subject))

    def state(self, position: int) -> State:
        if self.steps[position].disabled:
            return State("Disabled", "circle-slash")
        if self._document.is_next(position):
            return State("Next", "debug-stackframe", "warning")
        if not ((played := self._document.played(position)) and played.outcome):
            return State(self._imported_as(position))
        if played.outcome.ok and played.outcome.healed:
            return State("Healed", "wand", "warning")
        return State(outcome_of(played).partition(":")[0], *STATUS_ICONS[played.outcome.status])

    def _imported_as(self, position: int) -> str:
        """The number by which the warnings of the import and of an export know it, if that is another."""
        origin = self.steps[position].origin
        return f"Imported as step {origin.number}" if origin and origin.number != position + 1 else ""

    def text(self, row: int, column: int) -> str:
        parts = [
            self.steps[row].describe(),
            self.state(row).word,
            "Breakpoint" if self.has_breakpoint(row) else "",
        ]
        return ". ".join(filter(None, parts))

    def tip(self, row: int, column: int) -> str:
        played = self._document.played(row)
        remarks = (
            [played.outcome.error, *map(for_user, played.outcome.notices)]
            if played and played.outcome
            else []
        )
        step = self.steps[row]
        return "\n".join(filter(None, [step.describe(), step.reason, self._imported_as(row), *remarks]))
