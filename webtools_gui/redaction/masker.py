"""The one piece of code that takes secrets out of a text or a value."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Collection, Mapping
from enum import Enum
from functools import cache, cached_property
from typing import Any, TypeVar

from pydantic import BaseModel

from webtools_gui.model.base import Value
from webtools_gui.model.placeholders import SECRET
from webtools_gui.redaction import base64_text, short_numbers
from webtools_gui.redaction.shapes import card_digits
from webtools_gui.redaction.spellings import any_spelling, constant_parts, pattern_of

V = TypeVar("V")

_LONGEST_WORD = 3  # Such a short secret is masked only where it is a whole word.
_DIGEST = re.compile(r"[0-9a-f]{16}|[0-9a-f]{64}")
_NEVER_TEXT = {"kind", "screenshot", "tag", "type", "role"}
_SHORTEST_IN_BYTES = 6  # A shorter secret stands by chance in what random letters decode to.
_SHORTEST_RUN = 6
_LAYERS_OF_BASE64 = 2
_CARD_GROUPS = (0, 4, 8, 10, 12, None)  # 4-4-4-4 and 4-6-5
_KEPT = rf"\{{\{{secret:[\w.-]+\}}\}}|(?i:{SECRET.pattern})|{base64_text.OPENING}|{base64_text.IMAGE}"
_MARKUP = r'</?\w+| (?:href|src|alt|value)="'


@dataclasses.dataclass(frozen=True, repr=False)
class _Hidden:
    value: str
    stand_in: str

    @cached_property
    def constants(self) -> list[str]:
        """The parts that all its spellings share, longest first. They rule out most texts with no pattern."""
        return [digits[:4]] if (digits := card_digits(self.value)) else constant_parts(self.value)

    def may_be_in(self, text: str) -> bool:
        return all(part in text for part in self.constants)

    @cached_property
    def is_short_number(self) -> bool:
        return self.value.isascii() and self.value.isdigit() and len(self.value) <= short_numbers.LONGEST

    @cached_property
    def pattern(self) -> str:
        if digits := card_digits(self.value):  # A page groups them in its own way.
            gap = f"(?:{any_spelling(' ')}|{any_spelling(chr(0xA0))}|-)?"
            return gap.join(digits[start:end] for start, end in itertools.pairwise(_CARD_GROUPS))
        is_word = len(self.value) <= _LONGEST_WORD and self.value.isalnum() and not self.is_short_number
        return rf"\b{pattern_of(self.value)}\b" if is_word else pattern_of(self.value)

    @property
    def pattern_on_page(self) -> str:
        return rf"(?<!\d){self.pattern}(?!\d)" if self.is_short_number else self.pattern

    def replacing(self, found: re.Match[str]) -> str:
        is_ordinary = self.is_short_number and short_numbers.is_ordinary_number(found.string, *found.span())
        return found[0] if is_ordinary else self.stand_in

    @cached_property
    def base64_clues(self) -> list[list[str]]:
        """For one layer of base64, and for each further one."""
        layers = [base64_text.clues_of(self.constants[0])]
        while len(layers) < _LAYERS_OF_BASE64:
            layers.append([outer for inner in layers[-1] for outer in base64_text.clues_of(inner)])
        return layers


class Masker:
    """Replaces each secret by its stand-in, however it is encoded. It never changes, so threads share it."""

    def __init__(
        self, stand_ins: Mapping[str, str], *, shortest: int = 3, then: Callable[[str], str] = str
    ) -> None:
        """`stand_ins` are by secret. One below `shortest` is left, as it would stand all over any page.

        `then` is applied to each masked text.
        """
        self._then = then
        # Longest first, so that a secret inside another leaves nothing of the longer one.
        values = sorted(
            (value for value in stand_ins if len(value.strip()) >= shortest), key=len, reverse=True
        )
        self._hidden = {value: _Hidden(value, stand_ins[value]) for value in values}

    def __bool__(self) -> bool:
        return bool(self._hidden)

    @cached_property
    def pattern(self) -> str:
        """Matches any of the secrets, in Python or JavaScript. In base64 it finds those written plainly."""
        long = (value.encode(errors="replace") for value in self._hidden if len(value) >= _SHORTEST_IN_BYTES)
        cores = (re.sub("[+/]", "[+/_-]", core) for value in long for core in base64_text.cores_of(value))
        return "|".join([*(each.pattern_on_page for each in self._hidden.values()), *cores])

    def mask(self, text: str) -> str:
        return self._mask_outside(_KEPT, text)

    def mask_html(self, markup: str) -> str:
        """For a snapshot's HTML, whose tags stay whole even if a password is `table`."""
        return self._mask_outside(f"{_KEPT}|{_MARKUP}", markup)

    def mask_value(self, value: V) -> V:
        """Mask every text that `map_text` reaches, but for hashes."""
        return map_text(value, self._mask_unless_digest) if self else value

    def _mask_unless_digest(self, text: str) -> str:
        return text if _DIGEST.fullmatch(text) and text not in self._hidden else self.mask(text)

    def _mask_outside(self, kept: str, text: str) -> str:
        return self._then(_masked(text, self._hidden.values(), kept, _LAYERS_OF_BASE64))


def _masked(text: str, secrets: Collection[_Hidden], kept: str, layers: int) -> str:
    """`kept` matches what stays as it is."""
    if likely := {f"_{at}": each for at, each in enumerate(secrets) if each.may_be_in(text)}:
        pattern = "|".join([kept, *(f"(?P<{name}>{each.pattern})" for name, each in likely.items())])
        text = re.sub(
            pattern,
            lambda found: likely[found.lastgroup].replacing(found) if found.lastgroup else found[0],
            text,
        )
    return _masked_in_base64(text, secrets, kept, layers) if layers and len(text) >= _SHORTEST_RUN else text


def _masked_in_base64(text: str, secrets: Collection[_Hidden], kept: str, layers: int) -> str:
    clues = [
        (clue, each)
        for each in secrets
        for layer in each.base64_clues[:layers]
        for clue in layer
        if clue in text
    ]
    if not clues:
        return text

    @cache
    def mask_run(run: str) -> str:
        likely = dict.fromkeys(each for clue, each in clues if len(run) > len(each.value) and clue in run)
        if len(run) < _SHORTEST_RUN or not likely:
            return run
        long = [each for each in likely if len(each.value) >= _SHORTEST_IN_BYTES]
        # JavaScript's `btoa` writes Latin-1.
        charsets = ("utf-8",) if all(each.value.isascii() for each in likely) else ("utf-8", "latin-1")
        return base64_text.mask_run(
            run,
            lambda decoded, is_text: _masked(decoded, likely if is_text else long, _KEPT, layers - 1),
            charsets,
        )

    pattern = f"{kept}|(?P<run>{base64_text.RUN})"
    return re.sub(pattern, lambda found: mask_run(found[0]) if found["run"] else found[0], text)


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
