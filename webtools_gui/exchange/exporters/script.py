"""What every exporter keeps while it goes through a sequence: statements, variables and problems."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass

from webtools_gui.browser.addresses import address_of
from webtools_gui.browser.failures import OperationError
from webtools_gui.exchange.exporters.code import (
    Assign,
    Collect,
    Comment,
    Do,
    Expression,
    Interpolated,
    Let,
    Name,
    Refuse,
    Statement,
    helper,
)
from webtools_gui.exchange.exporters.templating import reserved_names
from webtools_gui.model import template
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.placeholders import placeholder
from webtools_gui.model.sequence import Origin, Sequence, SequenceStep
from webtools_gui.redaction.base64_text import STAND_IN

NO_RECIPE = "no selectors were found for its records, so only a model can extract them"

_MAY_BE_WHOLE = re.compile(r"\{\{|[A-Za-z][\w+.-]*:")
"""It starts with a parameter or a scheme."""


@dataclass(frozen=True)
class Problem:
    """A step that a script does not repeat."""

    message: str
    lacks_target: bool = False
    """The step names its element by an index alone."""

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Export:
    text: str
    problems: tuple[Problem, ...] = ()


def gaps_in(sequence: Sequence) -> tuple[Problem, ...]:
    """What no format repeats: what the record lacks, and each Unrepeatable step."""
    steps = (_passed_over(number, step) for number, step in sequence.enabled if step.is_unrepeatable)
    return tuple(map(Problem, (*sequence.warnings, *steps)))


def _passed_over(number: int, step: SequenceStep) -> str:
    assert step.operation is not None
    return f"{(step.origin or Origin(number)).name()} cannot be repeated: {step.operation.value}"


class CannotExportError(Exception):
    """The current step cannot be written in this format. The message says why."""


class NoTargetError(CannotExportError):
    """A step names its element by an index alone."""


class Script:
    """Statements in paragraphs: a step with a reason starts a new one."""

    def __init__(self, sequence: Sequence) -> None:
        self.sequence = sequence
        self.problems: list[Problem] = []
        self._paragraphs: list[list[Statement]] = [
            [Comment(f"Warning: {each}") for each in sequence.warnings],
            [],
        ]
        self._inputs: dict[str, Let] = {}
        self._names = {name.replace("_", "") for name in reserved_names()}
        self._locators: dict[str, Name] = {}
        self._uses: Counter[str] = Counter()
        self._place = self._reason = ""

    @property
    def paragraphs(self) -> list[list[Statement]]:
        """Parameters and secrets come first, so that a missing one stops the script before any step."""
        return [list(self._inputs.values()), *self._paragraphs]

    @property
    def collects(self) -> bool:
        return any(isinstance(statement, Collect) for part in self._paragraphs for statement in part)

    @property
    def viewport(self) -> tuple[int, int]:
        return self.sequence.viewport or BrowserSessionOptions().viewport

    @property
    def test_name(self) -> str:
        return "test_" + (_identifier(self.sequence.title, words=8, length=50) or "recorded_steps")

    def add(self, *statements: Statement) -> None:
        self._paragraphs[-1] += statements
        if any(isinstance(each, Assign) or (isinstance(each, Do) and each.opens_tab) for each in statements):
            self._locators.clear()

    def define(self, name: Name, locator: Expression, as_written: Expression) -> None:
        self._locators[repr(locator)] = name
        self.add(Let(name, as_written))

    def variable_for(self, locator: Expression) -> Name | None:
        """The variable that already holds this locator for the current tab."""
        return self._locators.get(repr(locator))

    def new_paragraph(self) -> None:
        self._paragraphs.append([])

    def writing(self, number: int, step: SequenceStep) -> AbstractContextManager[None]:
        self.explain(step.reason)
        return self.attempting((step.origin or Origin(number)).name(step.describe()))

    @contextmanager
    def attempting(self, place: str) -> Iterator[None]:
        """What cannot be exported becomes a problem, and a statement that stops the script."""
        self._place = place
        inputs = len(self._inputs)
        paragraph, length = self._paragraphs[-1], len(self._paragraphs[-1])
        try:
            yield
        except CannotExportError as error:
            self._locators.clear()
            while len(self._inputs) > inputs:
                self._inputs.popitem()
            message = f"{self._place} was not exported: {error}"
            paragraph[length:] = [Refuse(message)]
            self.problems.append(Problem(message, lacks_target=isinstance(error, NoTargetError)))

    def explain(self, reason: str) -> None:
        if reason.strip() and reason != self._reason:
            if self._paragraphs[-1] and not isinstance(self._paragraphs[-1][-1], Comment):
                self.new_paragraph()
            self.add(Comment(reason))
        self._reason = reason

    def pass_over(self, number: int, step: SequenceStep) -> None:
        """Mark the place of an Unrepeatable step. Its warning is among `gaps_in`."""
        self.add(Comment(_passed_over(number, step)))

    def leave_out(self, why: str) -> None:
        """Pass over a step that changes nothing on the page."""
        self.problems.append(Problem(f"{self._place} was left out: {why}"))
        self.add(Comment(self.problems[-1].message))

    def variable(self, text: str, suffix: str = "") -> Name:
        """A new name, such as `sign_in_button`."""
        stem = _identifier(text, words=3, length=20)
        base = "_".join(filter(None, [stem, suffix if suffix != stem else ""])) or "value"
        base += "_value" if base in reserved_names() else ""
        while True:
            self._uses[base] += 1
            name = f"{base}_{self._uses[base]}".removesuffix("_1")
            # Without its underscores, as it has to be new in camel case too.
            if (key := name.replace("_", "")) not in self._names:
                self._names.add(key)
                return Name(name)

    def value(self, value: str | None, *, keep_secrets: bool = False) -> Expression:
        """An operation's value, with a variable for each parameter and secret."""
        if not keep_secrets and STAND_IN.search(value or ""):
            raise CannotExportError("its value holds a secret in base64, which only WebTools encodes again")
        pieces: list[str | Name] = []
        for part in template.parse(value or ""):
            if isinstance(part, template.Secret) and keep_secrets:
                pieces.append(placeholder(part.name))
            else:
                pieces.append(part if isinstance(part, str) else self._input(part, keep_secrets))
        if all(isinstance(piece, str) for piece in pieces):
            return "".join(map(str, pieces))
        return pieces[0] if len(pieces) == 1 else Interpolated(tuple(pieces))

    def address(self, value: str | None, resolve: Callable[[Expression], Expression]) -> Expression:
        """A Navigate's value as the session reads it: `example.com` is a host, and `/cart` is relative."""
        typed = value or ""
        with suppress(OperationError):
            return self.value(address_of(typed, "", None))
        return self.value(typed) if _MAY_BE_WHOLE.match(typed) else resolve(self.value(typed))

    def words(self, text: str, *, keep_secrets: bool = False) -> Expression:
        """Text from a page, in which braces are braces, though a secret that it showed is masked."""
        return self.value(template.escape(text), keep_secrets=keep_secrets)

    def _input(self, part: template.Parameter | template.Secret, keep_secrets: bool) -> Name:
        variable = environment_variable(part)
        if variable not in self._inputs:
            default = self.sequence.defaults.get(part.name) if isinstance(part, template.Parameter) else None
            fallback = [] if default is None else [self.words(default, keep_secrets=keep_secrets)]
            self._inputs[variable] = Let(self.variable(part.name), helper("setting", variable, *fallback))
        return self._inputs[variable].name


def _identifier(text: str, *, words: int, length: int) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    plain = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", plain).lower()
    return "_".join(re.findall(r"[a-z][a-z0-9]*", plain)[:words])[:length].rstrip("_")


def environment_variable(part: template.Parameter | template.Secret) -> str:
    kind = "SECRET" if isinstance(part, template.Secret) else "PARAM"
    return f"WEBTOOLS_{kind}_{part.name.upper().replace('-', '_')}"
