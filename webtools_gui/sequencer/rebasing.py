"""Pointing a sequence at another server."""

import re
from collections.abc import Sequence
from urllib.parse import urljoin

from webtools_gui.model.errors import RunError
from webtools_gui.model.operation import Check, OperationType
from webtools_gui.model.sequence import SequenceStep

_ORIGIN = re.compile(r"https?://[^/?#\s]+", re.IGNORECASE)
_NAMES_A_TAB = (OperationType.SWITCH_TAB, OperationType.CLOSE_TAB)
_SCHEME = re.compile(r"[a-z][a-z+.-]*:|\{\{", re.IGNORECASE)


def rebase(steps: Sequence[SequenceStep], base_url: str) -> tuple[SequenceStep, ...]:
    """Put `base_url` in place of the first navigation's origin, and resolve relative URLs against it."""
    if not (base := _ORIGIN.match(base_url)):
        raise RunError("The base URL must start with http:// or https://")
    prefix = base_url[base.end() :].rstrip("/")
    first = next((step.values[0] for step in steps if _navigates(step)), "")
    recorded = _ORIGIN.match(first)

    def moved(url: str) -> str:
        origin = _ORIGIN.match(url)
        if not (origin and recorded and origin[0].lower() == recorded[0].lower()):
            return url
        rest = url[origin.end() :]
        has_prefix = re.match(rf"{re.escape(prefix)}([/?#]|$)", rest)
        return base[0] + (rest if has_prefix else prefix + rest)

    def resolved(url: str) -> str:
        if url.startswith(("?", "#")):  # These stay on whatever page is open.
            return url
        return moved(url) if _SCHEME.match(url) else urljoin(f"{base[0]}{prefix}/", url)

    def rebased(step: SequenceStep) -> SequenceStep:
        if _navigates(step):
            return step.map_values(resolved)
        operation = step.operation
        names_url = operation and (operation.check is Check.URL or operation.type in _NAMES_A_TAB)
        return step.map_values(moved) if names_url else step

    return tuple(map(rebased, steps))


def _navigates(step: SequenceStep) -> bool:
    return step.operation is not None and step.operation.opens_url
