"""Which link, field or page has most to do with a goal."""

import re
from urllib.parse import unquote, urlsplit

from webtools_gui.brains.rules.goal import Goal
from webtools_gui.brains.rules.history import VisitHistory, page_of
from webtools_gui.model.prompting.words import share_of, terms_of
from webtools_gui.model.snapshot import Element, Snapshot

_UNSAFE = re.compile(r"\b(log|sign)[ _-]?(out|off)\b|\b(delete|remove|unsubscribe|cancel)\b", re.I)
_DOWNLOAD = re.compile(r"\.(pdf|zip|gz|bz2|xz|tgz|epub|exe|dmg|csv|xlsx?|docx?|png|jpe?g|svg|txt)$", re.I)
_SEARCHING = re.compile(r"search|find|filter|keyword|query|look|^q$", re.I | re.M)
_NEXT = re.compile(r"\W*(next|older|more)( page| results| posts)?\W*|[›→>]", re.I)
_MORE = re.compile(r"\W*(load|show|see|view) more( \w+)?\W*", re.I)
_NO_COOKIES = re.compile(
    r"(reject|decline|refuse)( all| optional)?( cookies)?|(only )?necessary( only)?", re.I
)
_PARTS_OF_A_TITLE = re.compile(r" [-|–—·>›] ")
_PAGE_NUMBER = re.compile(r"[/?&_-]*(page|p|offset|start)?[/=_-]?\d+|index|\.html?|/+$|/(?=\?)")


def match(text: str, wanted: frozenset[str], goal: Goal) -> float:
    """Score a text against the goal's terms.

    From 0 to 1, where 1 is a text that says what is wanted and nothing but the goal's words.
    """

    def score(words: str) -> float:
        found = terms_of(words)
        return share_of(wanted, found) * (0.6 + 0.4 * share_of(found, goal.terms))

    return max(score(text), 0.95 * max(map(score, _PARTS_OF_A_TITLE.split(text))))


def score_place(names: list[str], url: str, goal: Goal) -> float:
    """How well a page or a link that goes by these names is the goal's place."""
    by_name = max((match(name, goal.place, goal) for name in names), default=0)
    by_things = max((match(name, goal.things, goal) for name in names), default=0)
    by_address = share_of(goal.place, terms_of(unquote(urlsplit(url).path)))
    return max(by_name, 0.5 * by_things, 0.55 * by_address)


def fresh_links(snapshot: Snapshot, visited: VisitHistory) -> list[Element]:
    """Links to pages of this site that the run has not seen, and that only read."""
    seen = visited.seen | {page_of(snapshot.url)}
    site = _site_of(snapshot.url)
    return [
        link
        for link in snapshot.elements
        if link.href
        and link.href.startswith(("http://", "https://"))
        and not link.disabled
        and page_of(link.href) not in seen
        and _site_of(link.href) == site
        and not _DOWNLOAD.search(urlsplit(link.href).path)
        and not _UNSAFE.search(f"{link.text} {urlsplit(link.href).path}")
    ]


def best_link(snapshot: Snapshot, visited: VisitHistory, goal: Goal) -> tuple[float, Element | None]:
    """The best fresh link or closed tab. Of equals, one to a whole page wins, and then the first."""
    folded = [e for e in snapshot.elements if (e.role == "tab" and not e.selected) or e.expanded is False]
    openers = [e for e in folded if not e.submits and not visited.has_clicked(snapshot.url, e)]
    scored = [
        (score_place([element.text], element.href or "", goal), "#" not in (element.href or ""), element)
        for element in fresh_links(snapshot, visited) + openers
    ]
    score, _, element = max(scored, key=lambda entry: entry[:2], default=(0, False, None))
    return score, element if score else None


def search_box(snapshot: Snapshot, goal: Goal) -> Element | None:
    """The text field that most looks like a search box. A form that asks for more is not a search."""
    fields = [e for e in snapshot.elements if e.takes_text and not e.disabled and not e.read_only]

    def score(field: Element) -> float:
        beside = [e for e in snapshot.elements if field.form is not None and e.form == field.form]
        if any(e.type in ("password", "email") or e.tag == "textarea" for e in [field, *beside]):
            return 0
        names = "\n".join(filter(None, [field.text, field.placeholder, field.name, field.type, field.role]))
        buttons = "\n".join(e.text for e in beside if e.submits)
        searches = 2 * bool(_SEARCHING.search(names)) + bool(_SEARCHING.search(buttons))
        return searches and searches + share_of(goal.terms, terms_of(names))

    best = max(fields, key=score, default=None)
    return best if best and score(best) else None


def next_page(snapshot: Snapshot, visited: VisitHistory) -> Element | None:
    """The link to more of the same list, which a manual's link to its next chapter is not."""
    here = _PAGE_NUMBER.sub("", urlsplit(snapshot.url).path)
    pages = [
        link
        for link in fresh_links(snapshot, visited)
        if _PAGE_NUMBER.sub("", (there := urlsplit(link.href or "")).path) == here
        and (there.query or "page" in there.path)
    ]
    numbered = (link for link in pages if link.text == str(len(visited.extracts) + 1))
    return next((link for link in pages if _NEXT.fullmatch(link.text)), None) or next(numbered, None)


def more_button(snapshot: Snapshot) -> Element | None:
    """The button that makes a list longer in place."""
    return _button(snapshot, _MORE)


def cookie_refusal(snapshot: Snapshot) -> Element | None:
    """The rules never agree to anything for the person, but they may say no."""
    return _button(snapshot, _NO_COOKIES) if "cookie" in snapshot.content.casefold() else None


def _button(snapshot: Snapshot, words: re.Pattern[str]) -> Element | None:
    buttons = (e for e in snapshot.elements if not (e.href or e.is_field or e.disabled))
    return next((button for button in buttons if words.fullmatch(button.text)), None)


def _site_of(url: str) -> str:
    return page_of(url).partition("/")[0].partition("[(")[0].removeprefix("www.")
