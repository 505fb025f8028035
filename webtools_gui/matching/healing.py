"""Finding a recorded element in a page that may have changed. Stopping is better than a wrong guess.

The fingerprint says which elements could be the one. Locators only choose among those, because a selector
still matches something after its row was removed or its label came to say the opposite.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from heapq import nlargest

from webtools_gui.matching.labels import (
    Similarity,
    are_opposite,
    compare,
    conflict,
    is_explained,
    is_irreversible,
    is_within,
    object_added,
    only_selects,
    words_of,
)
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.target import Fingerprint, Locator, LocatorKind, Target
from webtools_gui.model.text import quote, shorten

_NEAREST = 3
_CUT_FROM = 12
_PARTS = " · "
_WORDS = (LocatorKind.LABEL, LocatorKind.PLACEHOLDER, LocatorKind.TEXT)
_KIND_OF_TYPE = {
    **dict.fromkeys(("button", "submit", "image"), "button"),
    **{kind: kind for kind in ("checkbox", "radio", "password", "file", "reset")},
}
_KIND_OF_ROLE = {
    **dict.fromkeys(("textbox", "searchbox", "spinbutton"), "field"),
    **{kind: kind for kind in ("button", "link", "checkbox", "radio", "tab", "option", "menuitem")},
    "switch": "checkbox",
}
_CONTAINERS = {
    **{
        name: name for name in ("row", "dialog", "form", "section", "header", "footer", "group", "navigation")
    },
    "alertdialog": "dialog",
    "article": "card",
    "listitem": "item",
}
_KIND_OF_TAG = {"a": "link", "button": "button", "textarea": "field", "select": "list"}
_PRESSED = {"link", "button", "tab", "menuitem"}
_FIELDS = {"field", "password", "list", "file"}
_PANES = ("ul", "ol", "table", "tbody", "main", "section", "aside", "nav")
_KIND_WORDS = {"id", "link", "btn", "button"}


@dataclass(frozen=True)
class Found:
    """The element, by its index in the snapshot."""

    index: int
    healing: str = ""
    """What was matched and why, if the page had outgrown the target."""
    reworded: bool = False
    """Its label or its kind is not the recorded one, so the real one might yet appear."""


@dataclass(frozen=True)
class Lost:
    """The element is gone, or in doubt."""

    message: str
    nearest: tuple[int, ...]
    kind: FailureKind = FailureKind.NOT_FOUND
    problem: str = ""
    """The message less its candidates, if it names any."""


def find(
    target: Target, page: Sequence[Fingerprint], hits: Sequence[int | None] = (), *, same_words: bool = False
) -> Found | Lost:
    """Look for `target` among a snapshot's fingerprints. `hits` has the index that each locator matched.

    A check needs the `same_words`: "Cart (0)" is the link that was "Cart (1)", but does not show that it is.
    """
    # A place outlasts a reordering, so it is no ground for choosing a twin.
    pairs = zip(target.locators, hits, strict=False)
    matched = [(locator, hit) for locator, hit in pairs if hit is not None and not locator.place]
    wanted = target.fingerprint or Fingerprint()
    if target.imported or not _label(wanted):
        # Another tool spells a label its own way, and may keep it in the locators only.
        if by_words := [hit for locator, hit in matched if _words_in(locator)]:
            return Found(by_words[0])
        wanted = wanted.model_copy(update={"text": _label(wanted) or _implied_label(target, page, matched)})
    candidates = list(range(1, len(page) + 1))
    if _needs_locator(target, wanted):
        scoped = [hit for locator, hit in matched if locator.within or locator.has or not _is_scoped(target)]
        candidates = sorted(set(scoped))
    if same_words and _label(wanted):
        candidates = [index for index in candidates if _same_words(_label(wanted), _label(page[index - 1]))]
    ranks = {index: rank for index in candidates if (rank := _rank(wanted, page[index - 1], page))}
    best = max(ranks.values(), default=None)
    tied = [index for index, rank in ranks.items() if rank == best]
    has_copies = bool(wanted.among_copies and wanted.context)
    if has_copies:
        tied = [index for index in candidates if _is_copy(wanted, page[index - 1])] or tied
    if not tied:
        return _lost(_absence(target, wanted, page), page, nearest(wanted, page))
    index = (
        _choose_copy(wanted, page, tied, matched)
        if has_copies
        else _choose(target, wanted, page, tied, matched)
    )
    if index is None:
        return _lost(
            f"{target.describe()} is in doubt: nothing tells it from identical elements",
            page,
            tied[:_NEAREST],
            FailureKind.AMBIGUOUS,
        )
    mark = page[index - 1]
    reworded = (bool(_label(wanted)) and _label(wanted) != _label(mark)) or not _is_same_kind(wanted, mark)
    first_locator_holds = not target.locators or index in (hits if target.imported else hits[:1])
    if first_locator_holds and not reworded:
        return Found(index)
    return Found(
        index, f"Healed {target.describe()}: matched {_show(index, mark)} by {_why(wanted, mark)}", reworded
    )


def unlisted(target: Target, hits: Sequence[int | None]) -> Target | None:
    """The locators to trust if the element may be one that snapshots do not list, such as a heading."""
    wanted = target.fingerprint or Fingerprint()
    if _kind(wanted) or any(hits):
        return None
    by_words = tuple(locator for locator in target.locators if locator.matches_by_text)
    locators = by_words or (() if wanted.twins else target.locators)
    return target.model_copy(update={"locators": locators}) if locators else None


def _absence(target: Target, wanted: Fingerprint, page: Sequence[Fingerprint]) -> str:
    """Say where it was recorded, or it would read as a riddle when the page has its like elsewhere."""
    alike = [mark for mark in page if _kind(mark) == _kind(wanted) and _label(mark) == _label(wanted)]
    if not (wanted.context and _label(wanted)):
        return f"{target.describe()} is not on the page"
    label, place = quote(shorten(_label(wanted), 60)), quote(shorten(wanted.place, 60))
    container = _container(target, wanted, alike)
    where = f"in the {place} {container}" if container else f"beside {place}"
    if alike and not any(_place_likeness(wanted, mark) for mark in alike):
        return f"{label} was recorded {where}, and this page has it only elsewhere"
    return f"{label}, which was recorded {where}, is not on the page"


def _container(target: Target, wanted: Fingerprint, alike: Sequence[Fingerprint]) -> str:
    """Name the kind of an element's container.

    Such as `row`. A locator's scope tells it, or else what holds the element's like on this page.
    """
    live = next((mark.container for mark in alike if mark.container in ("row", "item", "card")), "")
    scope = next((each.within for each in target.locators if each.within), None)
    if scope is None:  # One with no twins has a context only in a row, an item or a card.
        return "" if wanted.twins else live
    recorded = _CONTAINERS.get(scope.value.partition(".")[0], "card" if scope.has else "")
    return "card" if (recorded, live) == ("item", "card") else recorded


def find_edited(target: Target, page: Sequence[Fingerprint], hit: int | None, count: int) -> Found | Lost:
    """A locator that a person wrote is taken at its word: nothing is healed. `count` is of its matches."""
    if hit is not None:
        return Found(hit)
    locator = target.locators[0]
    if count > 1:
        return Lost(f"The locator {locator.describe()} matches {count} elements", (), FailureKind.AMBIGUOUS)
    wanted = (target.fingerprint or Fingerprint()).model_copy(update={"text": locator.words or ""})
    return _lost(f"The locator {locator.describe()} matches nothing that shows", page, nearest(wanted, page))


def _is_scoped(target: Target) -> bool:
    return not target.imported and any(locator.within or locator.has for locator in target.locators)


def _needs_locator(target: Target, wanted: Fingerprint) -> bool:
    """Return whether the fingerprint is too thin to name an element by itself."""
    if _is_scoped(target) and not target.fingerprint:
        return True
    return not (_label(wanted) or wanted.name or wanted.test_id or _destination(wanted) or wanted.id)


def _rank(wanted: Fingerprint, mark: Fingerprint, page: Sequence[Fingerprint]) -> tuple[int, ...] | None:
    """How well `mark` fits, or None if it contradicts what was recorded."""
    is_same_kind = _is_same_kind(wanted, mark)
    if not (is_same_kind or _may_have_become(wanted, mark)):
        return None
    likeness, anchors = _label_likeness(wanted, mark), _anchors(wanted, mark)
    names_its_place = _names_its_place(wanted, mark)
    if not likeness and (names_its_place or _is_relabelled(wanted, mark, page)):
        likeness = Similarity.EXTENDED
    if not likeness or not (is_same_kind or anchors or names_its_place or likeness >= Similarity.REWORDED):
        return None
    place = _place_likeness(wanted, mark) or (
        Similarity.EXTENDED if names_its_place else Similarity.DIFFERENT
    )
    if not place and not _may_have_moved(wanted, mark):
        return None
    # Another name or address is an alteration only while none of its duplicates has gone.
    if _differences(wanted, mark) and (likeness < Similarity.REWORDED or mark.twins < wanted.twins):
        return None
    if likeness < Similarity.REWORDED and _is_another_field(wanted, mark):
        return None
    return (
        is_same_kind or bool(anchors),
        likeness >= Similarity.REWORDED,
        bool(anchors) and not _differences(wanted, mark),
        place if wanted.context else 0,
        len(anchors),
        likeness,
    )


def _may_have_become(wanted: Fingerprint, mark: Fingerprint) -> bool:
    """Return whether a redesign can have given it this other kind, as when a link becomes a button."""
    if not {_kind(wanted), _kind(mark)} <= _PRESSED or _label(mark) in wanted.lookalikes:
        return False
    if _destination(mark):  # A link "Sign in" only leads to the form that the button sent.
        return bool(_destination(wanted))
    # A link "Delete" led to a question, which a button may not ask.
    return not (_destination(wanted) and is_irreversible(_label(wanted)))


def _names_its_place(wanted: Fingerprint, mark: Fingerprint) -> bool:
    """Return whether its label took in the name of its row, as in "Remove Birch" for "Remove"."""
    added = object_added(_label(wanted), _label(mark)) if wanted.context else ()
    return bool(added) and added == words_of(wanted.place) and _label(mark) not in wanted.lookalikes


def _is_relabelled(wanted: Fingerprint, mark: Fingerprint, page: Sequence[Fingerprint]) -> bool:
    """Return whether its attributes show it to be the one, although its label has changed much."""
    old, new, anchors = _label(wanted), _label(mark), _anchors(wanted, mark)
    if not (old and new) or new in wanted.lookalikes:
        return False
    # A row's checkbox that has no label is named after its row, until it gets one.
    if _kind(wanted) == "checkbox" and old == wanted.place == mark.place:
        return only_selects(new)
    if not anchors:
        return False
    if _kind(wanted) in _FIELDS:
        return is_explained(old, new) or is_within(old, mark.place)
    if "id" in anchors and (added := object_added(old, new)):
        return set(added) <= {*_id_words(wanted.id), *words_of(wanted.place)}
    if "address" not in anchors or are_opposite(old, new) or wanted.context or mark.context:
        return False
    # With a number, it may be the address of whatever item now has that number.
    series = {other.href for other in page if _without_digits(other.href) == _without_digits(mark.href)}
    return len(series) == 1


def _label_likeness(wanted: Fingerprint, mark: Fingerprint) -> Similarity:
    old, new, anchors = _label(wanted), _label(mark), _anchors(wanted, mark)
    if not old:
        named = wanted.name or wanted.test_id or _destination(wanted)
        if anchors or (wanted.id and wanted.id == mark.id) or not (named or wanted.id):
            return Similarity.SAME
        return Similarity.DIFFERENT
    if old != new and new in wanted.lookalikes:
        return Similarity.DIFFERENT
    likeness = compare(old, new)
    if likeness >= Similarity.REWORDED:
        return likeness
    if is_irreversible(old) and "address" not in anchors:
        return Similarity.DIFFERENT
    # Words before a button's label are a new verb; before a field's, they only describe it.
    if (
        anchors
        and _kind(wanted) != "button"
        and (not conflict(old, new) or ("address" in anchors and _count_changed(old, new)))
    ):
        return Similarity.EXTENDED
    return likeness


def _place_likeness(wanted: Fingerprint, mark: Fingerprint) -> Similarity:
    """Return whether it is in the same row, card or section. Prices and states there may have changed."""
    if likeness := _same_words(wanted.context, mark.context):
        return likeness
    parts = wanted.context.split(_PARTS)
    named = next((count for count, part in enumerate(parts, 1) if any(map(str.isalpha, part))), len(parts))
    count = max(named, wanted.telling or (len(parts) if wanted.twins else 0))
    if wanted.context and _same_words(" ".join(parts[:count]), " ".join(mark.context.split(_PARTS)[:count])):
        return Similarity.EXTENDED
    first, *rest = mark.context.split(_PARTS)
    is_annotated = not wanted.twins and rest and rest == parts[1:] and is_explained(parts[0], first)
    return Similarity.EXTENDED if is_annotated else Similarity.DIFFERENT


def _may_have_moved(wanted: Fingerprint, mark: Fingerprint) -> bool:
    """Return whether it can be the one although the words around it are others."""
    anchors = _anchors(wanted, mark)
    # An address with a digit may name a position, as `/remove?row=2` does.
    if "id" in anchors or ("address" in anchors and not (wanted.twins and _has_digit(wanted.href))):
        return True
    return not wanted.twins and not (wanted.context and mark.context)


def _same_words(one: str, other: str) -> Similarity:
    likeness = compare(one, other)
    return likeness if likeness >= Similarity.REWORDED else Similarity.DIFFERENT


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _without_digits(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def _id_words(name: str) -> list[str]:
    """The words of an id, less those that only say what kind of element has it."""
    return [word for word in re.findall(r"[^\W_]+", name.lower()) if word not in _KIND_WORDS]


def _choose(
    target: Target,
    wanted: Fingerprint,
    page: Sequence[Fingerprint],
    tied: list[int],
    matched: list[tuple[Locator, int]],
) -> int | None:
    """Return one of the best candidates, if there is a ground for it."""
    first = page[tied[0] - 1]
    hits = [(locator, hit) for locator, hit in matched if hit in tied]
    if _destination(wanted) and all(page[index - 1].href == wanted.href for index in tied):
        return hits[0][1] if hits else tied[0]
    had_words = any(locator.matches_by_text for locator in target.locators)
    told_apart = (
        not wanted.twins
        or _anchors(wanted, first)
        or _names_its_place(wanted, first)
        or (wanted.context and (had_words or not target.locators))
    )
    if len(tied) == 1 and (told_apart or (wanted.context and first.twins >= wanted.twins)):
        return tied[0]
    if by_words := [hit for locator, hit in hits if locator.matches_by_text]:
        return by_words[0]
    # A position means something only while the twins are as many as they were, or were never counted.
    same_twins = first.twins == wanted.twins or target.imported or not (wanted.twins or had_words)
    return hits[0][1] if same_twins and len({hit for _, hit in hits}) == 1 else None


def _is_copy(wanted: Fingerprint, mark: Fingerprint) -> bool:
    """Whether the words around it are the recorded ones, some perhaps moved or gone, with nothing new."""
    if _kind(wanted) != _kind(mark) or _differences(wanted, mark):
        return False
    old, new = wanted.context.split(_PARTS), mark.context.split(_PARTS)
    is_same_place = _same_words(old[0], new[0]) and all(
        any(compare(was, part) for was in old) for part in new
    )
    return bool(is_same_place) and _label_likeness(wanted, mark) >= Similarity.REWORDED


def _choose_copy(
    wanted: Fingerprint, page: Sequence[Fingerprint], copies: list[int], matched: list[tuple[Locator, int]]
) -> int | None:
    """Choose among identical elements.

    Their words never told copies apart, so that one of them now reads better is no ground.
    """
    named = [index for index in copies if "id" in _anchors(wanted, page[index - 1])]
    named += [hit for locator, hit in matched if hit in copies and locator.matches_by_text]
    if named:
        return named[0]
    place, count = wanted.among_copies or (0, 0)
    is_intact = 0 < place <= count == len(copies) and page[copies[0] - 1].twins == wanted.twins
    return copies[place - 1] if is_intact else None


def _anchors(wanted: Fingerprint, mark: Fingerprint) -> list[str]:
    """The attributes that agree. An id with a digit does not count: it is often a row's position."""
    pairs: dict[str, tuple[object, object]] = {
        "test id": (wanted.test_id, mark.test_id),
        "id": ("" if _has_digit(wanted.id) else _id_words(wanted.id), _id_words(mark.id)),
        "name": (wanted.name, mark.name),
        "address": (_destination(wanted), mark.href),
    }
    return [attribute for attribute, (old, new) in pairs.items() if old and old == new]


def _differences(wanted: Fingerprint, mark: Fingerprint) -> bool:
    pairs = ((wanted.test_id, mark.test_id), (wanted.name, mark.name), (_destination(wanted), mark.href))
    return any(old and new and old != new for old, new in pairs)


def _is_another_field(wanted: Fingerprint, mark: Fingerprint) -> bool:
    """Two forms may use one name, such as `q`. Then it is the id and the placeholder that differ."""
    pairs = ((wanted.id, mark.id), (wanted.placeholder, mark.placeholder))
    return all(old and new and old != new for old, new in pairs)


def _count_changed(old: str, new: str) -> bool:
    """Return whether only a count has changed. As from "Cart (1)" to "Cart (2)"."""
    return old.rstrip("0123456789() ") == new.rstrip("0123456789() ") and "(" in old + new


def _kind(mark: Fingerprint) -> str:
    if mark.tag == "input":
        return _KIND_OF_TYPE.get(mark.type) or ("field" if mark.type else "")
    return _KIND_OF_ROLE.get(mark.role) or _KIND_OF_TAG.get(mark.tag, "")


def _is_same_kind(wanted: Fingerprint, mark: Fingerprint) -> bool:
    if wanted.tag in _PANES and not wanted.role:  # It is named after something in it, which it is not.
        return mark.tag in (*_PANES, "div", "")
    return _kind(wanted) == _kind(mark) or not (_kind(wanted) and _kind(mark))


def _label(mark: Fingerprint) -> str:
    return mark.text or mark.placeholder


def _destination(mark: Fingerprint) -> str:
    return "" if mark.href.endswith("#") or mark.href.startswith("javascript:") else mark.href


def _words_in(locator: Locator) -> str:
    return locator.name or (locator.value if locator.kind in _WORDS else "")


def _implied_label(target: Target, page: Sequence[Fingerprint], matched: list[tuple[Locator, int]]) -> str:
    """The words in its locators. Chrome's Recorder cuts long text short, and gives a field's value."""
    marks = [page[hit - 1] for _, hit in matched]
    for locator in target.locators:
        words = _words_in(locator)
        is_cut = len(words) >= _CUT_FROM and any(words in mark.text for mark in marks)
        is_value = any(_kind(mark) in ("field", "password", "list") for mark in marks)
        if words and not (locator.kind is LocatorKind.TEXT and (is_cut or is_value)):
            return words
    return ""


def _why(wanted: Fingerprint, mark: Fingerprint) -> str:
    grounds = []
    if _label(wanted):
        grounds.append("its label" if _label(wanted) == _label(mark) else "its reworded label")
    if wanted.context and _place_likeness(wanted, mark):
        grounds.append("the words around it")
    if wanted.among_copies:
        grounds.append("its place among its copies")
    grounds += [f"its {anchor}" for anchor in _anchors(wanted, mark)]
    return " and ".join(grounds) or "another of its locators"


def nearest(wanted: Fingerprint, page: Sequence[Fingerprint]) -> list[int]:
    """The indexes of the few elements that are most like it, the likeliest first."""

    def nearness(index: int) -> float:
        mark = page[index - 1]
        names = [(_label(wanted), _label(mark))] if _label(wanted) else []
        names = names or [(wanted.id, mark.id), (wanted.test_id, mark.test_id), (wanted.name, mark.name)]
        label = max((_resemblance(old, new) for old, new in names if old), default=0)
        same_kind = _kind(wanted) == _kind(mark)
        return 2 * label + same_kind + len(_anchors(wanted, mark)) + (wanted.context == mark.context) / 2

    if wanted == Fingerprint():  # Nothing is known of it, as of a snapshot's ref.
        return []
    return nlargest(_NEAREST, range(1, len(page) + 1), key=nearness)


def _resemblance(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower()[:200], other.lower()[:200]).ratio()


def _lost(
    problem: str, page: Sequence[Fingerprint], nearest: list[int], kind: FailureKind = FailureKind.NOT_FOUND
) -> Lost:
    shown = "; ".join(_show(index, page[index - 1]) for index in nearest)
    return Lost(
        f"{problem}. Nearest candidates: {shown}" if shown else problem, tuple(nearest), kind, problem
    )


def _show(index: int, mark: Fingerprint) -> str:
    place = f" in {quote(shorten(mark.context, 60))}" if mark.context else ""
    return f"[{index}] {mark.tag} {quote(shorten(_label(mark) or mark.name, 60))}{place}"
