"""What a goal asks for, as far as its words tell."""

import re
from dataclasses import dataclass

from webtools_gui.model.prompting.words import EMPTY_WORDS, terms_of

_TAKE = re.compile(
    r"\b(?:extract|collect|scrape|gather|grab)\b|(?:^|\b(?:and|then) )(?:list|get|save|read)\b", re.I
)
_ONLY_GO = re.compile(r"\s*(?:please )?(?:go|open|visit|navigate)\b", re.I)
_SEARCH = re.compile(r"\bsearch\b(?:.*?\bfor\b)?(.*)", re.I)
_QUOTED = re.compile(r"[\"“]([^\"”]+)[\"”]|(?<!\w)['‘]([^'’]+)['’](?!\w)")
_OF_THINGS = re.compile(r"\b(?:of|for|from|on|about) (?:each|every|all|the|an?)\b(.+)", re.I)
_KINDS_OF_PLACE = terms_of("module section chapter documentation docs area tab")
_SHAPES = terms_of("table row data item entry result detail information everything content")


@dataclass(frozen=True)
class Goal:
    """ "Find the pricing page and extract the plans" has the place `pricing` and the things `plans`."""

    query: str
    """The place, as it would be typed into a search box."""
    place: frozenset[str]
    things: frozenset[str]
    kind: frozenset[str]
    """Such as `module` in "the json module", which the place's own name may leave out."""
    names_place: bool
    """Otherwise the things may well be on the current page."""
    asks_to_search: bool
    wants_records: bool

    @property
    def terms(self) -> frozenset[str]:
        return self.place | self.things | self.kind


def read_goal(text: str) -> Goal:
    text = " ".join(text.split())
    take = _TAKE.search(text)
    where, what = (text[: take.start()], text[take.end() :]) if take else (text, "")
    search = _SEARCH.search(where)
    quoted = _QUOTED.search(text)
    place = _subject(search[1] if search else where)
    query = (quoted[1] or quoted[2]) if quoted else place or _subject(what)
    terms = terms_of(query) - (frozenset() if place or quoted else _SHAPES)
    return Goal(
        query=query,
        place=terms - _KINDS_OF_PLACE or terms,
        things=terms_of(what or where) - _SHAPES,
        kind=terms & _KINDS_OF_PLACE,
        names_place=bool(place or quoted),
        asks_to_search=bool(search),
        wants_records=bool(take) or not _ONLY_GO.match(text),
    )


def _subject(clause: str) -> str:
    """ "the price of the oak desk" is about the oak desk."""
    if things := _OF_THINGS.search(clause):
        return _trim(things[1]) or _trim(clause[: things.start()])
    return _trim(clause)


def _trim(clause: str) -> str:
    words = [word.strip(",.;:!?") for word in clause.split()]
    kept = [at for at, word in enumerate(words) if word and word.casefold() not in EMPTY_WORDS]
    return " ".join(words[kept[0] : kept[-1] + 1]) if kept else ""
