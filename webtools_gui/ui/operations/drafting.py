"""From what a person has typed to an operation, and to the JSON that shows it. No Qt."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError
from pydantic.alias_generators import to_pascal

from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.operation import SPECS, BrowserOperation, Check, Holder, OperationType
from webtools_gui.model.placeholders import SECRET
from webtools_gui.model.snapshot import Element, Snapshot
from webtools_gui.model.text import explain

HIDDEN = "••••••••"
"""Stands for a password, whatever its length."""

BETWEEN_VALUES = " | "
"""Separates options, or files, that are typed in one line."""


class DraftError(WebToolsError):
    """What was typed is not an operation yet."""


def parts_of(kind: OperationType, check: Check = Check.TEXT) -> tuple[str, ...]:
    """The names of the fields that a form for `kind` shows."""
    takes = {"element_index": check.takes_element, "value": check.takes_value}
    return tuple(key for key in SPECS[kind].keys if kind is not OperationType.EXPECT or takes.get(key, True))


def fitting(snapshot: Snapshot, kind: OperationType, check: Check = Check.TEXT) -> list[Element]:
    """The elements on which `kind` can act. Hover and Expect take disabled ones too."""
    if kind in (OperationType.HOVER, OperationType.EXPECT):
        any_will_do = kind is OperationType.HOVER or check is not Check.VALUE
        return [element for element in snapshot.elements if any_will_do or element.is_field]
    return [e for e in snapshot.elements if not e.disabled and SPECS[kind].fits(e)]


def default_kind(element: Element) -> OperationType:
    """What a double click on `element` means."""
    if element.type == "file":
        return OperationType.UPLOAD
    if element.takes_text and not element.read_only and not element.disabled:
        return OperationType.FILL
    return OperationType.SELECT if element.options and not element.disabled else OperationType.CLICK


def read_point(text: str) -> dict[str, Any]:
    """Parse a point. `410, 96` as X and Y. What is no number is passed on, for the operation to refuse."""
    words = text.strip("() ").replace(",", " ").split(maxsplit=1)
    return {key: _number(word) for key, word in zip("xy", words, strict=False)}


def read_numbers(text: str) -> list[float | str]:
    """Parse a list of numbers. As in `read_point`, any other word is passed on."""
    return [_number(word) for word in re.split(r"[\s,×()]+", text) if word]


def _number(word: str) -> float | str:
    try:
        return int(word) if word.isdecimal() else float(word)
    except ValueError:
        return word


def is_password(element: Element | None) -> bool:
    return element is not None and element.secret


@dataclass(frozen=True)
class Draft:
    """A form's contents. Those that its kind does not take are ignored."""

    kind: OperationType
    element_index: int | None = None
    value: str = ""
    fields: Mapping[int, str] = field(default_factory=dict)
    check: Check = Check.TEXT
    timeout_ms: int | None = None
    more: Mapping[str, Any] = field(default_factory=dict)
    """The JSON of its other fields, by their names: points, the way to click, and Values."""

    @property
    def _has_value(self) -> bool:
        is_left_out = not self.value and SPECS[self.kind].leaves_page and "value" in SPECS[self.kind].may_take
        return "value" in parts_of(self.kind, self.check) and not is_left_out

    def data(self) -> dict[str, Any]:
        """The operation's JSON, whether or not it is complete."""
        parts = parts_of(self.kind, self.check)
        fields = [{"ElementIndex": index, "Value": value} for index, value in sorted(self.fields.items())]
        more = {name: value for name, value in self.more.items() if name in parts}
        if "positions" in more:
            more.pop("values", None)
        if self.kind is OperationType.UPLOAD and BETWEEN_VALUES in self.value:
            more["values"] = [path for path in self.value.split(BETWEEN_VALUES) if path]
        data = {
            "Type": self.kind.value,
            "ElementIndex": self.element_index if "element_index" in parts and "x" not in more else None,
            "Value": self.value if self._has_value and not more.keys() & {"values", "positions"} else None,
            **{to_pascal(name): value for name, value in more.items()},
            "Fields": fields if "fields" in parts else None,
            "Check": self.check.value if "check" in parts else None,
            "TimeoutMs": self.timeout_ms,
        }
        return {key: value for key, value in data.items() if value is not None}

    def operation(self) -> BrowserOperation:
        try:
            return BrowserOperation.model_validate(self.data())
        except ValidationError as error:
            raise DraftError(explain(error)) from None

    def preview(self, snapshot: Snapshot) -> str:
        """The JSON, with `HIDDEN` for what goes into a password field."""
        data = self.data()
        for holder in (data, *data.get("Fields", ())):
            value = holder.get("Value")
            if value and is_password(snapshot.element(holder.get("ElementIndex"))):
                is_secret = data["Type"] != OperationType.PRESS and not SECRET.fullmatch(value)
                holder["Value"] = HIDDEN if is_secret else value
        return json.dumps(data, indent=2, ensure_ascii=False)

    def read(self, text: str) -> list[BrowserOperation]:
        """The operations of edited or pasted JSON. `HIDDEN` in it is the password that this draft holds."""
        from webtools_gui.exchange.sequences import parse_sequence

        steps = [step for _, step in parse_sequence(text).enabled]
        operations = [
            step.operation.amended(
                lambda part: {"value": self._typed(part)} if part.value == HIDDEN else None
            )
            for step in steps
            if step.operation
        ]
        if not steps or len(operations) < len(steps):
            raise DraftError("Paste an operation, or a list of operations")
        return operations

    def _typed(self, holder: Holder) -> str:
        typed = self.fields if self.kind is OperationType.FILL_FORM else {self.element_index or 0: self.value}
        if holder.element_index is None or holder.element_index not in typed:
            raise DraftError("Type the password into the form, or write {{secret:NAME}} as its Value")
        return typed[holder.element_index]
