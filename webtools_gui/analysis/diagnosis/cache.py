"""What the rules have read of a run, so that a diagnosis after each step loads only what is new."""

from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from webtools_gui.runs.view import RunView

T = TypeVar("T")

_known: WeakKeyDictionary[RunView, dict[Hashable, Any]] = WeakKeyDictionary()


async def remembered(view: RunView, key: Hashable, work_out: Callable[[], Awaitable[T]]) -> T:
    """Return the cached result of `work_out`. `key` must hold the hash of each blob that it reads."""
    known = _known.setdefault(view, {})
    if key not in known:
        known[key] = await work_out()
    result: T = known[key]
    return result
