"""Secrets that no session has seen: those in another tool's file, or in a sequence written by hand.

They stay in memory, so that the file replays, and become placeholders in all that is written.
"""

from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from webtools_gui.model import template
from webtools_gui.model.access import LOGIN_IN_ADDRESS
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.operation import BrowserOperation, Check, Holder, OperationType
from webtools_gui.model.placeholders import SECRET, placeholder, unused_name
from webtools_gui.model.sequence import Sequence, SequenceStep
from webtools_gui.redaction.fields import kind_of_target
from webtools_gui.redaction.finding import Found, secrets_in_address, secrets_in_headers
from webtools_gui.redaction.masker import Masker
from webtools_gui.redaction.names import Kind
from webtools_gui.redaction.shapes import shaped_secrets

_MOST_SECRETS = 500
_SHORTEST_ECHO = 4
"""A shorter password is hidden where it is typed only: elsewhere it is more likely part of a word."""


class TypedPasswords:
    """The secrets that a sequence types or opens, each with a placeholder."""

    def __init__(self, sequence: Sequence, more: Iterable[Found] = ()) -> None:
        """`more` are those that the rest of its file shows. What is over the limit of them is left out."""
        taken = {name.upper() for name in sequence.secrets}
        typed = list(_secrets_in(sequence))
        if len({value for _, value in typed}) > _MOST_SECRETS:
            raise FileFormatError(f"It types too many different passwords: the limit is {_MOST_SECRETS}")
        self._placeholders: dict[str, str] = {}
        for stem, value in (*typed, *more):
            if value not in self._placeholders and len(self._placeholders) < 2 * _MOST_SECRETS:
                taken.add(name := unused_name(stem, taken))
                self._placeholders[value] = placeholder(name)
        spellings = {
            spelling: stand_in
            for text, stand_in in self._placeholders.items()
            for spelling in (template.escape(text), unquote(text), text)
            if len(spelling.strip()) >= _SHORTEST_ECHO or spelling.isdigit()
        }
        self.masker = Masker(spellings)
        self.mask = self.masker.mask

    def __bool__(self) -> bool:
        return bool(self._placeholders)

    def mask_typed(self, value: str) -> str:
        """Mask a value that is meant for a secret field, however short."""
        return self._placeholders.get(_literal(value), self.mask(value))

    def mask_operation(self, operation: BrowserOperation) -> BrowserOperation:
        return operation.amended(self._masked_value)

    def _masked_value(self, holder: Holder) -> dict[str, Any]:
        mask = self.mask_typed if kind_of_target(holder.target) else self.mask
        return {"value": mask(self._mask_login(holder.value))} if holder.value else {}

    def _mask_login(self, value: str) -> str:
        """In `user:password@`, however short."""
        if not (login := LOGIN_IN_ADDRESS.match(value)) or login["password"] not in self._placeholders:
            return value
        start, end = login.span("password")
        return value[:start] + self._placeholders[login["password"]] + value[end:]


def mask_sequence(sequence: Sequence) -> Sequence:
    """The sequence with a placeholder for each secret, also where a reason or a URL repeats one."""
    sequence = sequence.model_copy(update={"access": sequence.access.masked()})
    if not (passwords := TypedPasswords(sequence)):
        return sequence

    def mask_step(step: SequenceStep) -> SequenceStep:
        operation = step.operation and passwords.mask_operation(step.operation)
        return step.model_copy(update={"operation": operation, "reason": passwords.mask(step.reason)})

    masked = {
        "steps": tuple(mask_step(step) for step in sequence.steps),
        "title": passwords.mask(sequence.title),
        "defaults": {name: passwords.mask_typed(value) for name, value in sequence.defaults.items()},
        "warnings": tuple(map(passwords.mask, sequence.warnings)),
    }
    return sequence.model_copy(update=masked)


def _secrets_in(sequence: Sequence) -> Iterator[Found]:
    for step in sequence.steps:
        if not (operation := step.operation):
            continue
        if operation.opens_url and (address := operation.value):
            login = LOGIN_IN_ADDRESS.match(address)
            if login and login["password"] and "{{" not in login["password"]:
                yield Kind.PASSWORD, login["password"]
            yield from secrets_in_address(address)
        if operation.type is OperationType.SET_HEADERS:
            yield from (each for each in secrets_in_headers(operation.value) if "{{" not in each[1])
        holders: list[Holder] = list(operation.fields)
        if operation.type in (OperationType.FILL, OperationType.TYPE) or operation.check is Check.VALUE:
            holders.append(operation)
        for holder in holders:
            if not (kind := kind_of_target(holder.target)):
                yield from shaped_secrets(holder.value or "")
                continue
            match template.parse(holder.value or ""):
                case [str(text)] if text not in ("true", "false"):  # A box such as "Show password".
                    yield kind, text
                case [template.Parameter(name)] if default := sequence.defaults.get(name):
                    yield from [] if SECRET.search(default) else [(kind, default)]


def _literal(value: str) -> str:
    parts = template.parse(value)
    return parts[0] if len(parts) == 1 and isinstance(parts[0], str) else value
