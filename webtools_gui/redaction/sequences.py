"""Passwords that no session has seen: those in another tool's file, or in a sequence written by hand.

They stay in memory, so that the file replays, and become placeholders in all that is written.
"""

import re
from collections.abc import Iterator
from typing import Any

from webtools_gui.model import template
from webtools_gui.model.access import LOGIN_IN_ADDRESS
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.operation import BrowserOperation, Check, Holder, OperationType
from webtools_gui.model.placeholders import SECRET, password_names, placeholder
from webtools_gui.model.sequence import Sequence, SequenceStep
from webtools_gui.model.target import Target
from webtools_gui.redaction.masker import Masker

_PASSWORD_WORDS = re.compile(r"passw|passcode|passphrase|(?<![a-z])(pass|pwd|pw)(?![a-z])", re.IGNORECASE)
_MOST_PASSWORDS = 500
_SHORTEST_ECHO = 4
"""A shorter password is hidden where it is typed only: elsewhere it is more likely part of a word."""


class TypedPasswords:
    """The passwords that a sequence types, each with a placeholder."""

    def __init__(self, sequence: Sequence) -> None:
        names = password_names(taken={name.upper() for name in sequence.secrets})
        typed = dict.fromkeys(_typed_passwords(sequence))
        if len(typed) > _MOST_PASSWORDS:
            raise FileFormatError(f"It types too many different passwords: the limit is {_MOST_PASSWORDS}")
        self._placeholders = dict(zip(typed, map(placeholder, names), strict=False))
        escaped = {template.escape(text): stand_in for text, stand_in in self._placeholders.items()}
        self.mask = Masker(escaped | self._placeholders, shortest=_SHORTEST_ECHO).mask

    def __bool__(self) -> bool:
        return bool(self._placeholders)

    def mask_typed(self, value: str) -> str:
        """Mask a value that is meant for a password field, however short."""
        return self._placeholders.get(_literal(value), self.mask(value))

    def mask_operation(self, operation: BrowserOperation) -> BrowserOperation:
        return operation.amended(self._masked_value)

    def _masked_value(self, holder: Holder) -> dict[str, Any]:
        mask = self.mask_typed if _takes_password(holder.target) else self.mask
        return {"value": mask(self._mask_login(holder.value))} if holder.value else {}

    def _mask_login(self, value: str) -> str:
        """In `user:password@`, however short."""
        if not (login := LOGIN_IN_ADDRESS.match(value)) or login["password"] not in self._placeholders:
            return value
        start, end = login.span("password")
        return value[:start] + self._placeholders[login["password"]] + value[end:]


def mask_sequence(sequence: Sequence) -> Sequence:
    """The sequence with a placeholder for each password, also where a reason or a URL repeats one."""
    sequence = sequence.model_copy(update={"access": sequence.access.masked()})
    if not (passwords := TypedPasswords(sequence)):
        return sequence

    def mask_step(step: SequenceStep) -> SequenceStep:
        operation = step.operation and passwords.mask_operation(step.operation)
        return step.model_copy(update={"operation": operation, "reason": passwords.mask(step.reason)})

    return Sequence(
        steps=tuple(mask_step(step) for step in sequence.steps),
        title=passwords.mask(sequence.title),
        viewport=sequence.viewport,
        access=sequence.access,
        defaults={name: passwords.mask_typed(value) for name, value in sequence.defaults.items()},
    )


def _typed_passwords(sequence: Sequence) -> Iterator[str]:
    for step in sequence.steps:
        if not (operation := step.operation):
            continue
        login = LOGIN_IN_ADDRESS.match(operation.value or "") if operation.opens_url else None
        if login and login["password"] and "{{" not in login["password"]:
            yield login["password"]
        holders: list[Holder] = list(operation.fields)
        if operation.type in (OperationType.FILL, OperationType.TYPE) or operation.check is Check.VALUE:
            holders.append(operation)
        for holder in holders:
            match template.parse(holder.value or "") if _takes_password(holder.target) else []:
                case [str(text)]:
                    yield text
                case [template.Parameter(name)] if not SECRET.search(sequence.defaults.get(name, "")):
                    yield from filter(None, [sequence.defaults.get(name)])


def _literal(value: str) -> str:
    parts = template.parse(value)
    return parts[0] if len(parts) == 1 and isinstance(parts[0], str) else value


def _takes_password(target: Target | None) -> bool:
    """Chrome's Recorder does not keep a field's type, so there its names have to tell."""
    if target is None:
        return False
    if target.fingerprint and target.fingerprint.tag:
        return target.fingerprint.type.lower() == "password"
    return any(_PASSWORD_WORDS.search(f"{way.value} {way.name or ''}") for way in target.locators)
