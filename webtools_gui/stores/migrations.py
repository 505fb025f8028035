"""Bringing what an earlier format stored up to date, one version at a time, on plain dicts."""

import re
from collections.abc import Callable
from typing import Any

from webtools_gui.model.errors import FailureKind

# Format 1 kept only the words of a failure.
_KIND_OF_WORDS = {
    r"(?i)index -?\d+ not found": FailureKind.MISSING_INDEX,
    r"^Cancelled": FailureKind.CANCELLED,
    r"^[\w ]+ limit reached": FailureKind.LIMIT,
    r"^Timeout after": FailureKind.TIMEOUT,
    r"^Could not open": FailureKind.NETWORK,
    r"^HTTP \d+$": FailureKind.HTTP,
    r"^The (page was|session is) closed": FailureKind.CLOSED,
    r"^The (browser is closed|page crashed)": FailureKind.BROWSER_GONE,
}


def with_failure_kind(holder: Any) -> Any:
    """An outcome or a model call. One from format 1 gains the kind that its error's words stood for."""
    if not isinstance(holder, dict) or "error_kind" in holder or not isinstance(holder.get("error"), str):
        return holder
    kinds = (kind for words, kind in _KIND_OF_WORDS.items() if re.search(words, holder["error"]))
    return holder | {"error_kind": next(kinds, FailureKind.OTHER)}


_STEP_FROM: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {
    1: lambda step: step | {"outcome": with_failure_kind(step.get("outcome"))},
}


def upgrade_step(step: Any, version: int) -> Any:
    """Stores and recordings count their versions alike. What is damaged is left for its reader to refuse."""
    for earlier, upgrade in _STEP_FROM.items():
        if version <= earlier and isinstance(step, dict):
            step = upgrade(step)
    return step
