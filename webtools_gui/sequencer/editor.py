"""The sequence being edited. A position counts from 0, as a view's rows do."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from webtools_gui.exchange.sequences import save_sequence
from webtools_gui.model import template
from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.placeholders import secret_names
from webtools_gui.model.sequence import Sequence, SequenceStep


class SequenceEditor:
    """Edits a sequence, with undo.

    Each call that changes the sequence is one entry for undo, and is reported to the subscribers.
    """

    def __init__(self, sequence: Sequence | None = None, path: Path | None = None) -> None:
        self.sequence = self._saved = sequence or Sequence()
        self.path = path
        self.selected: tuple[int, ...] = ()
        """Ascending. It follows the steps that an edit touches, and new steps go after it."""
        self._past: list[Sequence] = []
        self._future: list[Sequence] = []
        self._subscribers: list[Callable[[], None]] = []

    def subscribe(self, callback: Callable[[], None]) -> Callable[[], None]:
        """Call `callback` after each change, load and save. Returns what ends that."""
        self._subscribers.append(callback)
        return lambda: self._subscribers.remove(callback)

    @property
    def modified(self) -> bool:
        return self.sequence != self._saved

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def load(self, sequence: Sequence, path: Path | None = None, *, saved: bool = True) -> None:
        """Edit another sequence. Give `path` only for a sequence file, since Save writes over it."""
        self.sequence, self.path = sequence, path
        self._saved = sequence if saved else Sequence()
        self._past, self._future, self.selected = [], [], ()
        self._report()

    def save(self, path: Path | None = None) -> None:
        if not (path := path or self.path):
            raise WebToolsError("This sequence has no file yet")
        save_sequence(self.sequence, path)
        self.path, self._saved = path, self.sequence
        self._report()

    def undo(self) -> None:
        self._move_history(self._past, self._future)

    def redo(self) -> None:
        self._move_history(self._future, self._past)

    def change(self, sequence: Sequence) -> None:
        """Put a whole other sequence in its place, such as the cleaned-up or the healed one."""
        if sequence != self.sequence:
            self._past.append(self.sequence)
            self._future.clear()
            self.sequence = sequence
            self._report()

    def insert(self, *steps: SequenceStep, at: int | None = None) -> None:
        """Add steps before position `at`. By default they follow the selected ones, or else the last."""
        old = self.sequence.steps
        at = self._cursor if at is None else at
        self.selected = tuple(range(at, at + len(steps)))
        self._set_steps([*old[:at], *steps, *old[at:]])

    def begin_at(self, url: str) -> None:
        """Have an empty sequence open the page on which its first step is about to be made."""
        if not self.sequence.steps and url != "about:blank":
            self.insert(SequenceStep.literal(BrowserOperation(type=OperationType.NAVIGATE, value=url)))

    def record(self, step: SequenceStep) -> None:
        """Add a step that just ran. More typing into the same field replaces the Fill before it."""
        last = self.sequence.steps[self._cursor - 1] if self._cursor else None
        if last and not last.disabled and _fill_one_field(last.operation, step.operation):
            self.edit(self._cursor - 1, step)
        else:
            self.insert(step)

    def edit(self, position: int, step: SequenceStep, defaults: Mapping[str, str] | None = None) -> None:
        """Replace a step.

        `defaults` are for the parameters that the step brings in. One that has a default keeps it.
        """
        steps, known = list(self.sequence.steps), self.sequence.defaults
        steps[position] = step
        added = {name: value for name, value in (defaults or {}).items() if name not in known}
        self.change(self.sequence.model_copy(update={"steps": tuple(steps), "defaults": known | added}))

    def move(self, positions: Iterable[int], to: int) -> None:
        """Drop the steps, in their order, in front of the one that is now at `to`, or at the end."""
        moved, steps = set(positions), self.sequence.steps
        order = [position for position in range(len(steps)) if position not in moved]
        gap = sum(position < to for position in order)
        order[gap:gap] = sorted(moved)
        self.selected = tuple(range(gap, gap + len(moved)))
        self._set_steps(steps[position] for position in order)

    def set_disabled(self, positions: Iterable[int], disabled: bool = True) -> None:
        steps = list(self.sequence.steps)
        for position in positions:
            steps[position] = steps[position].model_copy(update={"disabled": disabled})
        self._set_steps(steps)

    def duplicate(self, positions: Iterable[int]) -> None:
        """Add copies after the last of the steps."""
        if chosen := sorted(set(positions)):
            self.insert(*(self.sequence.steps[position] for position in chosen), at=chosen[-1] + 1)

    def delete(self, positions: Iterable[int]) -> None:
        gone = set(positions)
        last_left = len(self.sequence.steps) - len(gone) - 1
        self.selected = (min(*gone, last_left),) if gone and last_left >= 0 else ()
        self._set_steps(step for position, step in enumerate(self.sequence.steps) if position not in gone)

    def make_parameter(self, position: int, name: str, field: int = 0) -> None:
        """Turn a step's value into `{{name}}`, and keep it as the default. `field` is for a FillForm."""
        step = self.sequence.steps[position]
        if not template.PARAMETER_NAME.fullmatch(name):
            raise WebToolsError("A parameter's name starts with a letter and has no spaces or punctuation")
        if not step.operation or field >= len(step.values):
            raise WebToolsError(f"{step.describe()} has no value to turn into a parameter")
        value = step.values[field]
        if secret_names(value) or any(isinstance(part, template.Parameter) for part in template.parse(value)):
            raise WebToolsError("This value already holds a parameter or a secret")
        default = template.fill(value, {})
        if name in self.sequence.parameters and self.sequence.defaults.get(name, default) != default:
            raise WebToolsError(f"There is already a parameter {name}, with another value")
        values = step.values
        values[field] = "{{" + name + "}}"
        steps = list(self.sequence.steps)
        steps[position] = step.map_values(lambda _: values.pop(0))
        defaults = {**self.sequence.defaults, name: default}
        self.change(self.sequence.model_copy(update={"steps": tuple(steps), "defaults": defaults}))

    def set_defaults(self, defaults: Mapping[str, str]) -> None:
        self.change(self.sequence.model_copy(update={"defaults": dict(defaults)}))

    @property
    def _cursor(self) -> int:
        return self.selected[-1] + 1 if self.selected else len(self.sequence.steps)

    def _set_steps(self, steps: Iterable[SequenceStep]) -> None:
        self.change(self.sequence.model_copy(update={"steps": tuple(steps)}))

    def _move_history(self, source: list[Sequence], destination: list[Sequence]) -> None:
        if source:
            destination.append(self.sequence)
            self.sequence = source.pop()
            self._report()

    def _report(self) -> None:
        self.selected = tuple(at for at in self.selected if at < len(self.sequence.steps))
        for callback in list(self._subscribers):
            callback()


def _fill_one_field(first: BrowserOperation | None, second: BrowserOperation | None) -> bool:
    if not (first and second and first.type is second.type is OperationType.FILL):
        return False
    return first.target == second.target if first.target else first.element_index == second.element_index
