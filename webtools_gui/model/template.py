"""A value in a sequence: text with `{{name}}` parameters and secrets. `{{{{` stands for a literal `{{`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from webtools_gui.model.placeholders import SECRET

PARAMETER_NAME = re.compile(r"[^\W\d][\w-]*")
_MARK = re.compile(r"\{\{\{\{|\{\{ *(" + PARAMETER_NAME.pattern + r") *\}\}")


@dataclass(frozen=True)
class Parameter:
    """`{{name}}`"""

    name: str


@dataclass(frozen=True)
class Secret:
    """`{{secret:NAME}}`"""

    name: str


Part = str | Parameter | Secret


def parse(template: str) -> list[Part]:
    """Split a value into literal text, parameters and secrets."""
    parts: list[Part] = []
    for text, secret in _between(SECRET, template):
        for literal, mark in _between(_MARK, text):
            _append(parts, literal)
            if mark:
                _append(parts, Parameter(mark[1]) if mark[1] else "{{")
        if secret:
            parts.append(Secret(secret[1]))
    return parts


def escape(text: str) -> str:
    """The template that stands for exactly `text`. Its secrets stay secrets."""
    return "".join(
        (piece.replace("{{", "{{{{") if _MARK.search(piece) else piece) + (secret[0] if secret else "")
        for piece, secret in _between(SECRET, text)
    )


def fill(template: str, values: Mapping[str, str]) -> str:
    """Put in each parameter's value. Secrets are left for the session."""
    return "".join(
        _MARK.sub(lambda mark: values[mark[1]] if mark[1] else "{{", piece) + (secret[0] if secret else "")
        for piece, secret in _between(SECRET, template)
    )


def _between(pattern: re.Pattern[str], text: str) -> list[tuple[str, re.Match[str] | None]]:
    """Return each match with the text before it, and then the rest with None."""
    pairs: list[tuple[str, re.Match[str] | None]] = []
    start = 0
    for match in pattern.finditer(text):
        pairs.append((text[start : match.start()], match))
        start = match.end()
    return [*pairs, (text[start:], None)]


def _append(parts: list[Part], part: Part) -> None:
    if isinstance(part, str) and parts and isinstance(parts[-1], str):
        parts[-1] += part
    elif part:
        parts.append(part)
