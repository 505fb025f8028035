"""What a step changed in the page."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from webtools_gui.matching.elements import appearance_of, identity_of
from webtools_gui.model.snapshot import Element, Snapshot
from webtools_gui.model.text import counted

T = TypeVar("T")


@dataclass(frozen=True)
class Changes:
    """How one snapshot differs from the one before it. Order, indexes and boxes are no difference."""

    navigated: bool
    added_lines: list[str]
    removed_lines: list[str]
    added: list[Element]
    """Elements of the later snapshot."""
    removed: list[Element]
    """Elements of the earlier snapshot."""
    changed: list[tuple[Element, Element]]
    """An element before and after its value or state changed."""

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def describe(self) -> str:
        counts = (
            (len(self.added_lines), "line", "added"),
            (len(self.removed_lines), "line", "removed"),
            (len(self.added), "element", "added"),
            (len(self.removed), "element", "removed"),
            (len(self.changed), "element", "changed"),
        )
        words = [f"{counted(count, noun)} {verb}" for count, noun, verb in counts if count]
        return ", ".join((["another address"] if self.navigated else []) + words) or "no change"


def changes_between(before: Snapshot, after: Snapshot) -> Changes:
    _, removed_lines, added_lines = _pair(_lines(before), _lines(after), str)
    pairs, removed, added = _pair(before.elements, after.elements, identity_of)
    # An element gains or loses its context with its twins. It is the twin whose words are on both pages.
    lasting = (
        [each for each in removed if _row_remains(each, after)],
        [each for each in added if _row_remains(each, before)],
    )
    more, _, _ = _pair(*lasting, appearance_of)
    old_indexes, new_indexes = {old.index for old, _ in more}, {new.index for _, new in more}
    removed = [each for each in removed if each.index not in old_indexes]
    added = [each for each in added if each.index not in new_indexes]
    changed = [(old, new) for old, new in pairs + more if _state(old) != _state(new)]
    return Changes(before.url != after.url, added_lines, removed_lines, added, removed, changed)


def _lines(snapshot: Snapshot) -> list[str]:
    return [line for line in snapshot.content.splitlines() if line.strip()]


def _state(element: Element) -> Hashable:
    return element.value, element.options, tuple(element.states())


def _row_remains(element: Element, other: Snapshot) -> bool:
    return element.context is None or element.context.partition('"')[2].rstrip('"…') in other.content


def _pair(
    old: Sequence[T],
    new: Sequence[T],
    key: Callable[[T], Hashable],
) -> tuple[list[tuple[T, T]], list[T], list[T]]:
    """The items with equal keys, those only in `old`, and those only in `new`."""
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for position, item in enumerate(old):
        waiting[key(item)].append(position)
    pairs, added = [], []
    for item in new:
        if alike := waiting[key(item)]:
            pairs.append((old[alike.popleft()], item))
        else:
            added.append(item)
    return pairs, [old[position] for position in sorted(p for left in waiting.values() for p in left)], added
