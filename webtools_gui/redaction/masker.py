"""The one piece of code that takes secrets out of a text or a value."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel

from webtools_gui.model.base import Value
from webtools_gui.model.placeholders import SECRET
from webtools_gui.redaction.spellings import constant_part, pattern_of

V = TypeVar("V")

_LONGEST_WORD = 3  # Such a short secret is masked only where it is a whole word.
_DIGEST = re.compile(r"[0-9a-f]{16}|[0-9a-f]{64}")
_NEVER_TEXT = {"kind", "screenshot", "tag", "type", "role"}
_PLACEHOLDER = rf"\{{\{{secret:[\w.-]+\}}\}}|(?i:{SECRET.pattern})"
_MARKUP = r'</?\w+| (?:href|src|alt|value)="'


@dataclasses.dataclass(frozen=True, repr=False)
class _Hidden:
    value: str
    stand_in: str
    clue: str

    @cached_property
    def pattern(self) -> str:
        pattern = pattern_of(self.value)
        return rf"\b{pattern}\b" if len(self.value) <= _LONGEST_WORD and self.value.isalnum() else pattern


class Masker:
    """Replaces each secret by its stand-in, however it is encoded. It never changes, so threads share it."""

    def __init__(self, stand_ins: Mapping[str, str], *, shortest: int = 3) -> None:
        """`stand_ins` are by secret. One below `shortest` is left, as it would stand all over any page."""
        # Longest first, so that a secret inside another leaves nothing of the longer one.
        values = sorted(
            (value for value in stand_ins if len(value.strip()) >= shortest), key=len, reverse=True
        )
        self._hidden = {value: _Hidden(value, stand_ins[value], constant_part(value)) for value in values}

    def __bool__(self) -> bool:
        return bool(self._hidden)

    @cached_property
    def pattern(self) -> str:
        """Matches any of the secrets, in Python or JavaScript."""
        return "|".join(each.pattern for each in self._hidden.values())

    def mask(self, text: str) -> str:
        return self._mask_outside(_PLACEHOLDER, text)

    def mask_html(self, markup: str) -> str:
        """For a snapshot's HTML, whose tags stay whole even if a password is `table`."""
        return self._mask_outside(f"{_PLACEHOLDER}|{_MARKUP}", markup)

    def mask_value(self, value: V) -> V:
        """Mask every text that `map_text` reaches, but for hashes."""
        return map_text(value, self._mask_unless_digest) if self else value

    def _mask_unless_digest(self, text: str) -> str:
        return text if _DIGEST.fullmatch(text) and text not in self._hidden else self.mask(text)

    def _mask_outside(self, kept: str, text: str) -> str:
        likely = {f"_{at}": each for at, each in enumerate(self._hidden.values()) if each.clue in text}
        if not likely:
            return text
        pattern = "|".join([kept, *(f"(?P<{name}>{each.pattern})" for name, each in likely.items())])
        return re.sub(
            pattern, lambda found: likely[found.lastgroup].stand_in if found.lastgroup else found[0], text
        )


def map_text(value: V, change: Callable[[str], str]) -> V:
    """Change each text in pydantic models, dataclasses, containers and bytes. Keys stay as they are."""

    def mapped(part: Any) -> Any:
        match part:
            case Enum():
                return part
            case str():
                return change(part)
            case bytes():
                return change(part.decode(errors="surrogateescape")).encode(errors="surrogateescape")
            case dict():
                return {key: mapped(item) for key, item in part.items()}
            case list() | tuple() | set() | frozenset():
                return getattr(part, "_make", type(part))(map(mapped, part))
            case BaseModel():
                kept = _NEVER_TEXT if isinstance(part, Value) else ()
                return part.model_copy(
                    update={name: mapped(field) for name, field in part if name not in kept}
                )
            case _ if dataclasses.is_dataclass(part) and not isinstance(part, type):
                names = [field.name for field in dataclasses.fields(part) if field.init]
                return dataclasses.replace(part, **{name: mapped(getattr(part, name)) for name in names})
        return part

    changed: V = mapped(value)
    return changed
