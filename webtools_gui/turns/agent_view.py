"""The page that a model was sent, set against our own reading of it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urldefrag

from webtools_gui.model.model_call import Prompt
from webtools_gui.model.snapshot import Element, Snapshot
from webtools_gui.model.text import counted
from webtools_gui.turns.sent_page import Cut, SentElement, SentPage, sent_page

_FAMILIES = {
    **dict.fromkeys(("a", "link"), "link"),
    **dict.fromkeys(("button", "submit", "reset", "summary", "DisclosureTriangle", "file"), "button"),
    **dict.fromkeys(("input", "textarea", "textbox", "searchbox", "spinbutton", "slider"), "field"),
    **dict.fromkeys(("select", "combobox", "listbox"), "field"),
    **dict.fromkeys(("checkbox", "radio", "switch"), "box"),
    **{role: role for role in ("tab", "menuitem", "treeitem")},
}
_WORD = re.compile(r"[^\W_]+")
_MARKUP = re.compile(r"!\[[^\]\n]{0,300}\]|\([^()\s]*[/#][^()\s]*\)|<[^<>]*>|^ *\d+\. ")
_ORIGIN = re.compile(r"^\w+://[^/]*")
_FEWEST_CUT_OFF = 3


@dataclass(frozen=True)
class AgentView:
    sent: SentPage
    indexes: Mapping[str, int] = field(default_factory=dict)
    """Our index for each of the agent's numbers. One that cannot be told from its twins is left out."""
    missing: tuple[int, ...] = ()
    """Our elements that the prompt did not list."""
    missing_content: tuple[tuple[int, int], ...] = ()
    """The start and end of each line of our content that the prompt did not have."""
    cuts: tuple[Cut, ...] = ()
    is_other_page: bool = False
    """The prompt's newest page is not the one that we read, so nothing was compared."""

    @cached_property
    def numbers(self) -> dict[int, str]:
        """The agent's number for each of our indexes."""
        return {index: number for number, index in self.indexes.items()}


class _Traits(NamedTuple):
    """What either side knows of an element."""

    place: int
    family: str
    words: str
    href: str
    name: str
    placeholder: str
    type: str


_Pair = tuple[_Traits, _Traits]
_KEYS: tuple[Callable[[_Traits], Hashable], ...] = (
    lambda each: each.href and each.words and (each.href, each.words),
    lambda each: each.family and each.words and (each.family, each.words),
    lambda each: each.name and (each.family, each.name),
    lambda each: each.placeholder,
    lambda each: each.href,
    lambda each: each.words,
    lambda each: each.type and (each.family, each.type),
    lambda each: each.family,
)
"""From the surest. The last two say nothing of which element it is, and count only by their order."""
_TELLING = len(_KEYS) - 2


def agent_view(prompt: Prompt, page: Snapshot) -> AgentView | None:
    """Return None if the prompt has no page in a form that we know. On a large page, use a thread."""
    if (sent := sent_page(prompt)) is None:
        return None
    theirs = [_of_theirs(at, each) for at, each in enumerate(sent.elements)]
    ours = [_of_ours(each) for each in page.elements]
    pairs = list(_pairs(theirs, ours))
    controls = sum(bool(each.family) for each in theirs)
    if sent.url and "{{" not in sent.url + page.url:
        is_other_page = urldefrag(sent.url).url != urldefrag(page.url).url
    elif sent.title and page.title and _words(sent.title) != _words(page.title):
        is_other_page = True
    else:
        is_other_page = 2 * len(pairs) < min(controls, len(ours))
    if is_other_page or not (page.elements or page.content):
        return AgentView(sent, cuts=sent.cuts, is_other_page=is_other_page)
    paired, found = {one.place for one, _ in pairs}, {other.place for _, other in pairs}
    # An element that may be any of several unpaired ones is not known to be missing.
    spare = {key for each in theirs if each.place not in paired and each.family for key in _keys_of(each)}
    missing = tuple(
        each.place
        for each in ours
        if each.place not in found and spare.isdisjoint({each.family, *_keys_of(each)})
    )
    cuts, last = sent.cuts, max(found, default=0)
    beyond = sum(index > last for index in missing)
    if beyond >= _FEWEST_CUT_OFF and not any(cut.line >= len(sent.lines) - 2 for cut in cuts):
        cuts += (Cut(len(sent.lines) - 1, f"It ends before the page's last {counted(beyond, 'element')}"),)
    indexes = {sent.elements[one.place].number: other.place for one, other in sorted(pairs)}
    return AgentView(sent, indexes, missing, tuple(_missing_lines(page.content, sent.text)), cuts)


def lines_not_sent(prompt: Prompt, page: Snapshot) -> list[str]:
    """For a prompt in a form that we do not know. Return none if it does not seem to hold the page."""
    # A prompt may be JSON, in which a line break is two characters.
    sent = " ".join(part.text for part in prompt.parts).replace("\\n", " ")
    missing = [page.content[start:end] for start, end in _missing_lines(page.content, sent)]
    worded = sum(1 for _ in _missing_lines(page.content, ""))
    return missing if worded - len(missing) >= min(_FEWEST_CUT_OFF, worded / 2) else []


def pair_sent_elements(
    one: SentPage, other: SentPage, plain_one: Callable[[str], str], plain_other: Callable[[str], str]
) -> dict[str, str]:
    """Return the other page's number for each of one page's. A `plain` takes out what varies in a text."""

    def traits(page: SentPage, plain: Callable[[str], str]) -> list[_Traits]:
        steady = (
            replace(
                e,
                text=plain(e.text),
                href=plain(_ORIGIN.sub("", e.href)),
                attributes=tuple((k, plain(v)) for k, v in e.attributes),
            )
            for e in page.elements
        )
        return [
            (own := _of_theirs(at, e))._replace(family=own.family or e.kind) for at, e in enumerate(steady)
        ]

    pairs = _pairs(traits(one, plain_one), traits(other, plain_other))
    return {one.elements[a.place].number: other.elements[b.place].number for a, b in pairs}


def _words(text: str) -> str:
    return "".join(_WORD.findall(text.casefold()))[:60] or text.strip()


def _of_theirs(place: int, element: SentElement) -> _Traits:
    given, kind = element.attribute, element.kind
    input_type = (given("type") or "text") if kind == "input" else ""
    family = _FAMILIES.get(given("role")) or _FAMILIES.get(input_type) or _FAMILIES.get(kind, "")
    is_html_field = kind in ("input", "select", "textarea") and family != "button"
    text = given("aria-label") or ("" if is_html_field else element.text or given("value") or given("title"))
    href = _ORIGIN.sub("", element.href) if family == "link" else ""
    return _Traits(place, family, _words(text), href, given("name"), _words(given("placeholder")), input_type)


def _of_ours(element: Element) -> _Traits:
    input_type = (element.type or "text") if element.tag == "input" else ""
    kinds = (element.role or "", input_type, element.tag, "textbox" if element.editable else "")
    family = next(filter(None, map(_FAMILIES.get, kinds)), "")
    href, placeholder = _ORIGIN.sub("", element.href or ""), _words(element.placeholder or "")
    return _Traits(
        element.index, family, _words(element.text), href, element.name or "", placeholder, input_type
    )


def _keys_of(traits: _Traits) -> set[Hashable]:
    """One with no words may be any of its family."""
    telling = {(level, value) for level, key in enumerate(_KEYS[:_TELLING]) if (value := key(traits))}
    return {*telling} if traits.words else {*telling, traits.family}


def _pairs(theirs: Sequence[_Traits], ours: Sequence[_Traits]) -> Iterator[_Pair]:
    """Pair what is sure, and then what lies between those pairs: both lists are in the page's order."""
    gaps = [(theirs, ours)]
    while gaps:
        left, right = gaps.pop()
        pairs = next(filter(None, (_alike(left, right, level) for level in range(len(_KEYS)))), [])
        if not pairs:
            continue
        yield from pairs
        edges = _in_order(sorted(pairs))
        between: defaultdict[int, tuple[list[_Traits], list[_Traits]]] = defaultdict(lambda: ([], []))
        for side, members in enumerate((left, right)):
            places, taken = [pair[side].place for pair in edges], {pair[side].place for pair in pairs}
            for each in members:
                if each.place not in taken:
                    between[bisect_left(places, each.place)][side].append(each)
        gaps += [gap for gap in between.values() if all(gap)]


def _alike(left: Sequence[_Traits], right: Sequence[_Traits], level: int) -> list[_Pair]:
    """Twins are paired in their order, and only where both sides have as many."""
    groups: defaultdict[Hashable, tuple[list[_Traits], list[_Traits]]] = defaultdict(lambda: ([], []))
    for side, members in enumerate((left, right)):
        for each in members:
            if key := _KEYS[level](each):
                groups[key][side].append(each)
    pairs = [
        pair
        for one, other in groups.values()
        if len(one) == len(other)
        for pair in zip(one, other, strict=True)
    ]
    if level < _TELLING:
        return pairs
    return [(a, b) for a, b in pairs if a.words in b.words or b.words in a.words]


def _in_order(pairs: list[_Pair]) -> list[_Pair]:
    """Return the longest series of pairs that keeps its order on our side too."""
    ends: list[int] = []
    chains: list[tuple[_Pair, object]] = []
    for pair in pairs:
        at = bisect_left(ends, pair[1].place)
        ends[at : at + 1], chains[at : at + 1] = [pair[1].place], [(pair, chains[at - 1] if at else None)]
    series: list[_Pair] = []
    link: object = chains[-1]
    while isinstance(link, tuple):
        series.append(link[0])
        link = link[1]
    return series[::-1]


def _missing_lines(content: str, sent: str) -> Iterator[tuple[int, int]]:
    """A framework splits a line at each link, so a line counts by its words: a third or more are absent."""
    known, start = set(_WORD.findall(sent.casefold())), 0
    for line in content.split("\n"):
        words = [word for word in _WORD.findall(_MARKUP.sub(" ", line).casefold()) if len(word) > 1]
        if words and 3 * sum(word not in known for word in words) >= len(words):
            yield start, start + len(line)
        start += len(line) + 1
