"""When two elements are the same one.

All goes by `appearance_of` and by the words around an element. `find_again` is strict, for a page that was
seen a moment ago; `healing.py` allows for one that has been redesigned since.
"""

import re
from collections.abc import Callable, Sequence

from webtools_gui.matching.pages import signature_of
from webtools_gui.matching.volatile import without_local_ports
from webtools_gui.model.decision import Act, Decision
from webtools_gui.model.operation import BrowserOperation, Holder
from webtools_gui.model.snapshot import Element, Snapshot
from webtools_gui.model.target import Fingerprint

Seen = Element | Fingerprint
"""Compare like with like: a fingerprint knows more, and always has its context."""


class LostElementError(LookupError):
    """An element is gone, or cannot be told from a twin. The message names it."""


def appearance_of(one: Seen) -> tuple[str, ...]:
    """Return a key for how an element looks.

    Equal for an element and its twins, whatever their state, value and place.
    """
    test_id = one.test_id if isinstance(one, Fingerprint) else ""
    href = one.href and without_local_ports(one.href)
    return tuple(
        fact or ""
        for fact in (one.tag, one.type, one.role, one.text, one.name, one.placeholder, href, test_id)
    )


def identity_of(one: Seen) -> tuple[str, ...]:
    """Return a key for which element it is.

    Equal for one element in two readings, and for copies that nothing tells apart.
    """
    return *appearance_of(one), one.context or ""


def is_same(one: Element | None, other: Element | None) -> bool:
    """Return whether elements of two snapshots are one control, under one index."""
    marks = [each and (each.index, identity_of(each)) for each in (one, other)]
    return marks[0] == marks[1]


def place_among_copies(page: Sequence[Seen], index: int) -> tuple[int, int] | None:
    """Return an element's position among its copies.

    Such as (1, 2) if the element at `index` is the first of two that nothing tells apart.
    """
    wanted = identity_of(page[index - 1])
    copies = [at for at, other in enumerate(page, 1) if identity_of(other) == wanted]
    return (copies.index(index) + 1, len(copies)) if len(copies) > 1 else None


def find_again(wanted: Fingerprint, page: Sequence[Fingerprint]) -> int | None:
    """Return its index in `page`, unless it is gone or in doubt."""
    return _find(wanted, wanted.twins, wanted.among_copies, page)


def follow(index: int, earlier: Snapshot, page: Snapshot) -> int | None:
    """The same for an element of which only a snapshot tells."""
    if (wanted := earlier.element(index)) is None:
        return None
    twins = sum(appearance_of(each) == appearance_of(wanted) for each in earlier.elements) - 1
    return _find(wanted, twins, place_among_copies(earlier.elements, index), page.elements)


def as_numbered_in(earlier: Snapshot, page: Snapshot) -> tuple[Element, ...]:
    """The elements of `page` that lie in its viewport and that `earlier` had too, with its indexes."""
    if signature_of(earlier) == signature_of(page):
        return page.elements
    in_view = (
        each for each in page.elements if each.box and -each.box.height < each.box.y < page.viewport[1]
    )
    known = ((each, follow(each.index, page, earlier)) for each in in_view)
    return tuple(each.model_copy(update={"index": index}) for each, index in known if index)


def carry_over(operation: BrowserOperation, earlier: Snapshot, page: Snapshot) -> BrowserOperation:
    """Give an operation that was meant for one snapshot the indexes of another. Raises `LostElementError`."""
    if page.elements is earlier.elements or signature_of(earlier) == signature_of(page):
        return operation

    def name(index: int, _: Holder) -> str:
        return wanted.describe() if (wanted := earlier.element(index)) else f"element {index}"

    return _renumber(operation, lambda index, _: follow(index, earlier, page), name)


def carry_decision_over(decision: Decision, earlier: Snapshot, page: Snapshot) -> Decision:
    if not isinstance(decision, Act):
        return decision
    return decision.model_copy(update={"operation": carry_over(decision.operation, earlier, page)})


def by_fingerprints(operation: BrowserOperation, page: Sequence[Fingerprint]) -> BrowserOperation:
    """`carry_over` for an operation that has its targets."""

    def find(_: int, holder: Holder) -> int | None:
        mark = holder.target and holder.target.fingerprint
        return find_again(mark, page) if mark else None

    return _renumber(
        operation, find, lambda index, h: h.target.describe() if h.target else f"element {index}"
    )


def _renumber(
    operation: BrowserOperation, find: Callable[[int, Holder], int | None], name: Callable[[int, Holder], str]
) -> BrowserOperation:
    def renumber(holder: Holder) -> dict[str, int] | None:
        if holder.element_index is None:
            return None
        if (index := find(holder.element_index, holder)) is None:
            raise LostElementError(name(holder.element_index, holder))
        return {"element_index": index}

    return operation.amended(renumber)


def _find(wanted: Seen, twins: int, place: tuple[int, int] | None, page: Sequence[Seen]) -> int | None:
    looks = appearance_of(wanted)
    alike = {index: one for index, one in enumerate(page, 1) if appearance_of(one) == looks}
    same = [index for index, one in alike.items() if one.context == wanted.context]
    if place:  # A place means something only while no twin has come or gone.
        return same[place[0] - 1] if len(same) == place[1] and len(alike) == twins + 1 else None
    if not same and len(alike) == 1 and not twins:
        # A clock or a counter beside an element that has no twin does not make it another one.
        same = [index for index, one in alike.items() if _words_around(one) == _words_around(wanted)]
    return same[0] if len(same) == 1 else None


def _words_around(one: Seen) -> str:
    return re.sub(r"\d+", "", one.context or "")
