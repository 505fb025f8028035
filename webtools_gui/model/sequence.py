"""A sequence: operations to edit, replay and export. `exchange/sequences.py` reads and writes its file."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Self

from pydantic import Field, PositiveInt, model_validator

from webtools_gui.model import template
from webtools_gui.model.access import Access
from webtools_gui.model.base import Value
from webtools_gui.model.emulation import Emulation
from webtools_gui.model.errors import RunError
from webtools_gui.model.extraction import Recipe
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.snapshot import Effect


class Origin(NamedTuple):
    """The number by which an action goes in a file that is exported."""

    number: int
    in_file: int | None = None
    """That of the other tool's step that holds it, if that counts differently."""

    def name(self, action: str = "") -> str:
        """Name a step for a message. Such as `Step 5 (wait; step 3 of the file)`."""
        details = "; ".join(
            ([action] if action else []) + ([f"step {self.in_file} of the file"] if self.in_file else [])
        )
        return f"Step {self.number}" + (f" ({details})" if details else "")


class SequenceStep(Value):
    """An operation or, without one, an extraction. Its values are templates: see `template.py`."""

    operation: BrowserOperation | None = None
    recipe: Recipe | None = None
    """An extraction has none when no selectors gave its records, and then it cannot be repeated."""
    reason: str = ""
    disabled: bool = False
    effects: tuple[Effect, ...] = ()
    """What it caused when it was recorded."""
    origin: Origin | None = Field(None, exclude=True)
    """What an export calls it, if not its place in the sequence."""

    @model_validator(mode="after")
    def _do_one_thing(self) -> Self:
        if self.operation and self.recipe:
            raise ValueError("Only an Extract takes a Recipe")
        return self

    @classmethod
    def literal(cls, operation: BrowserOperation, reason: str = "", effects: tuple[Effect, ...] = ()) -> Self:
        """The step that repeats an operation that ran, in whose values braces were only braces."""
        return cls(operation=operation, reason=reason, effects=effects).map_templates(template.escape)

    @property
    def is_unrepeatable(self) -> bool:
        """Whether it only says what a program did. Its words are no template."""
        return self.operation is not None and self.operation.type is OperationType.UNREPEATABLE

    @property
    def values(self) -> list[str]:
        """Its Value or Values, and that of each of its Fields."""
        if not self.operation or self.is_unrepeatable:
            return []
        values = [self.operation.value, *(field.value for field in self.operation.fields)]
        return [value for value in (*values, *(self.operation.values or ())) if value is not None]

    def map_values(self, change: Callable[[str], str]) -> Self:
        """A copy with `change` applied to each of its values."""
        if not (operation := self.operation) or self.is_unrepeatable:
            return self
        changed = operation.amended(
            lambda part: None if part.value is None else {"value": change(part.value)}
        )
        if operation.values:
            changed = changed.model_copy(update={"values": tuple(map(change, operation.values))})
        return self.model_copy(update={"operation": changed})

    @property
    def templates(self) -> list[str]:
        """All that may hold a parameter: its values, and the words of the targets that were edited."""
        holders = self.operation.holders if self.operation else []
        return [*self.values, *(words for each in holders if each.target for words in each.target.templates)]

    def map_templates(self, change: Callable[[str], str]) -> Self:
        step = self.map_values(change)
        if not (
            step.operation and any(each.target and each.target.edited for each in step.operation.holders)
        ):
            return step
        operation = step.operation.amended(
            lambda part: {"target": part.target.map_templates(change)} if part.target else None
        )
        return step.model_copy(update={"operation": operation})

    def describe(self) -> str:
        if self.operation:
            return self.operation.describe()
        return f"Extract {', '.join(rule.name for rule in self.recipe.fields)}" if self.recipe else "Extract"


class Sequence(Value):
    """Steps, with what a replay needs to know before the first."""

    steps: tuple[SequenceStep, ...] = ()
    title: str = ""
    viewport: tuple[PositiveInt, PositiveInt] | None = None
    emulation: Emulation = Emulation()
    defaults: dict[str, str] = Field(default_factory=dict)
    """The value of a parameter for which a run gives none."""
    access: Access = Access()
    warnings: tuple[str, ...] = ()
    """What the record of its run is known to lack."""

    @property
    def enabled(self) -> list[tuple[int, SequenceStep]]:
        """The steps that run, each with its number among all, from 1."""
        return [(number, step) for number, step in enumerate(self.steps, 1) if not step.disabled]

    @property
    def needed_emulation(self) -> Emulation:
        """Its emulation, with a touch screen if a step taps."""
        taps = any(step.operation and step.operation.touch for _, step in self.enabled)
        return self.emulation.model_copy(update={"has_touch": True}) if taps else self.emulation

    @property
    def parameters(self) -> list[str]:
        """The parameters that its enabled steps use, in order."""
        return list(dict.fromkeys(p.name for p in self._parts() if isinstance(p, template.Parameter)))

    @property
    def secrets(self) -> list[str]:
        """The secrets that its enabled steps use, in order."""
        return list(dict.fromkeys(p.name for p in self._parts() if isinstance(p, template.Secret)))

    def bind(self, values: Mapping[str, str] | None = None) -> tuple[SequenceStep, ...]:
        """Return its steps as they are to run, with parameters filled in. Disabled ones keep their place."""
        known = {**self.defaults, **(values or {})}
        if missing := [name for name in self.parameters if name not in known]:
            raise RunError(f"No value for {', '.join(missing)}. Give one with --set {missing[0]}=VALUE")
        return tuple(
            step if step.disabled else step.map_templates(lambda value: template.fill(value, known))
            for step in self.steps
        )

    def _parts(self) -> list[template.Part]:
        values = [value for _, step in self.enabled for value in step.templates]
        parts = [part for value in values for part in template.parse(value)]
        used = [self.defaults.get(p.name, "") for p in parts if isinstance(p, template.Parameter)]
        in_defaults = [part for default in used for part in template.parse(default)]
        return parts + [part for part in in_defaults if isinstance(part, template.Secret)]
