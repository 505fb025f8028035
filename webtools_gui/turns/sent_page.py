"""The page as a framework wrote it into a prompt."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from webtools_gui.model.model_call import Prompt
from webtools_gui.turns.messages import incoming, unwrapped
from webtools_gui.turns.numbers import LISTED, listed_in

_HTML = re.compile(r"\t*(?:\|SHADOW\(\w+\)\|)?\*?(?:\|scroll element)?\[(\d+)\]<([\w-]+)(.*)")
_ATTRIBUTE = re.compile(r" ([a-z_-]+)=")
_NOT_TEXT = re.compile(r"\t*(?:\|\w|<\w.*/>|(?:Open|Closed) Shadow$|Shadow End$|\[(?:Start|End) of page\])")
_STAGEHAND = re.compile(r"(?:DOM: )? *\[(\d+-\d+)\] ([^:]*)(?:: (.*?))?(?: \[(?:selected|checked)\])*$")
_DEVTOOLS = re.compile(r' *uid=(\w+) (\w+)? ?(?:"(.*?)"(?= [a-z]\w*(?:="| |$)|$))?(.*)')
_ARIA = re.compile(r""" *- '?([\w/]+)(?: "((?:[^"\\]|\\.)*)")?((?: \[[^\]]*\])*)[^:]*(?:: (.*))?""")
_FIRST_LINE = re.compile(
    r"^(?:### Page$|## (?:Latest page snapshot|Page content)$|(?:DOM: )?\[\d+-\d+\] RootWebArea)", re.M
)
_ADDRESS = re.compile(r'^- Page URL: (\S+)|^uid=\w+ RootWebArea.* url="([^"]+)"', re.M)
_CUT_MARK = re.compile(
    r"(?i)\s*+(?:\.\.\.|…)?\s*+[\[(<](?:content |output )?truncated|\s*\.\.\. \((?:\d+ )?more \w+ below"
)


@dataclass(frozen=True)
class SentElement:
    number: str
    line: int
    """From 0, in the page's text."""
    kind: str
    """Its tag or its role, whichever the framework gives."""
    text: str = ""
    href: str = ""
    attributes: tuple[tuple[str, str], ...] = ()

    def attribute(self, name: str) -> str:
        return next((value for key, value in self.attributes if key == name), "")

    @property
    def label(self) -> str:
        names = ("aria-label", "placeholder", "title", "alt", "name", "id", "value")
        return self.text or next(filter(None, map(self.attribute, names)), "")


class Cut(NamedTuple):
    line: int
    """The last line before it, or the one that tells of it."""
    why: str


@dataclass(frozen=True)
class SentPage:
    text: str
    elements: tuple[SentElement, ...]
    url: str = ""
    """Empty if the framework does not tell it."""
    cuts: tuple[Cut, ...] = ()
    wording: tuple[str, ...] = ()
    """What the page says, a name or a text at a time, without the framework's numbers and structure."""

    @property
    def title(self) -> str:
        """Empty if the framework does not tell it."""
        return next((each.text for each in self.elements[:1] if each.kind == "RootWebArea"), "")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def by_number(self) -> dict[str, SentElement]:
        return {each.number: each for each in self.elements}


def sent_page(prompt: Prompt) -> SentPage | None:
    """Return the newest page in a prompt, or None if it has none in a form that we know."""
    for part in reversed(incoming(prompt)):
        if page := page_in(unwrapped(part.text)):
            return page
    return None


def page_in(message: str) -> SentPage | None:
    if (start := message.find("<browser_state>\n")) >= 0:
        return _browser_use(message[start:].partition("\n")[2].rpartition("</browser_state>")[0].rstrip())
    if not (numbered := [found.start() for found in LISTED.finditer(message)]):
        return None
    starts = [found.start() for found in _FIRST_LINE.finditer(message, 0, numbered[-1] + 200)]
    start = max((each for each in starts if each <= numbered[-1]), default=0)
    text = message[start:].removeprefix("DOM: ").rstrip()
    lines = text.split("\n")
    elements, wording = _html_list(lines) if any(map(_HTML.match, lines)) else _tree(lines)
    address = _ADDRESS.search(text)
    url = (address[1] or address[2]) if address else ""
    return SentPage(text, elements, url, _marked_cuts(lines), wording) if elements else None


def _browser_use(text: str) -> SentPage:
    lines = text.split("\n")
    first = next((at + 1 for at, line in enumerate(lines) if line.startswith("Interactive elements")), 0)
    head, cuts = "\n".join(lines[:first]), list(_marked_cuts(lines))
    last = len(lines) - 1 - (lines[-1] == "[End of page]")
    if extent := re.search(r"<page_info>([\d.]+) pages above, ([\d.]+) pages below", head):
        sides = ((extent[1], first - 1, "above"), (extent[2], last, "below"))
        cuts += [
            Cut(line, f"The page goes on for {screens} screens {side} the viewport")
            for screens, line, side in sides
            if screens.strip("0.")
        ]
    if limit := re.search(r"^Interactive elements.*truncated to (\d+) characters", head, re.M):
        cuts.append(Cut(last, f"browser-use cut the list at {limit[1]} characters"))
    tab = re.search(r"^Current tab: (\w+)", head, re.M)
    address = tab and re.search(rf"^Tab {tab[1]}: (\S+)", head, re.M)
    elements, wording = _html_list(lines, first)
    return SentPage(text, elements, address[1] if address else "", tuple(cuts), wording)


def _html_list(lines: list[str], first: int = 0) -> tuple[tuple[SentElement, ...], tuple[str, ...]]:
    """An element's words are the lines that are indented under it."""
    found: list[tuple[SentElement, list[str]]] = []
    around: list[tuple[int, list[str]]] = []
    wording = []
    for at, line in enumerate(lines[first:], first):
        depth = len(line) - len(line.lstrip("\t"))
        while around and around[-1][0] >= depth:
            around.pop()
        if match := _HTML.match(line):
            inside, closed, _ = match[3].rpartition(" />")
            if not closed:  # Earlier releases put the words on the element's line.
                inside, _, _ = match[3].partition(">")
            _, *pairs = _ATTRIBUTE.split(inside)
            attributes = tuple(zip(pairs[::2], pairs[1::2], strict=True))
            element, words = SentElement(match[1], at, match[2], attributes=attributes), list[str]()
            found.append((element, words))
            around.append((depth, words))
            wording += [element.attribute(name) for name in ("aria-label", "placeholder", "value")]
        elif not _NOT_TEXT.match(line):
            wording.append(line.strip())
            for _, words in around[-2:]:
                words.append(line.strip())
    elements = tuple(replace(element, text=" ".join(words)) for element, words in found)
    return elements, tuple(filter(None, wording))


def _tree(lines: list[str]) -> tuple[tuple[SentElement, ...], tuple[str, ...]]:
    """An accessibility tree, as Stagehand, chrome-devtools-mcp, Playwright or agent-browser writes it."""
    elements: list[SentElement] = []
    wording: list[str] = []
    for at, line in enumerate(lines):
        if match := _STAGEHAND.match(line):
            elements.append(SentElement(match[1], at, match[2].rpartition(", ")[2], match[3] or ""))
            wording.append(match[3] or "")
        elif match := _DEVTOOLS.match(line):
            given = dict(re.findall(r'(\w+)="([^"]*)"', match[4]))
            elements.append(
                SentElement(match[1], at, match[2] or "text", match[3] or "", given.get("url", ""))
            )
            wording += [match[3] or "", given.get("value", "")]
        elif match := _ARIA.match(line):
            name, said = re.sub(r"\\(.)", r"\1", match[2] or ""), (match[4] or "").strip('"')
            if match[1] != "/url":
                name = name.replace("''", "'") if line.lstrip().startswith("- '") else name
                elements += [SentElement(each, at, match[1], name or said) for each in listed_in(match[3])]
                wording += [name, said] if match[1] not in ("Page", "Console", "New") else []
            elif elements and elements[-1].line == at - 1:
                elements[-1] = replace(elements[-1], href=said)
    return tuple(elements), tuple(filter(None, map(str.strip, wording)))


def _marked_cuts(lines: list[str]) -> tuple[Cut, ...]:
    return tuple(Cut(at, line.strip(" \t.…[]():")) for at, line in enumerate(lines) if _CUT_MARK.match(line))
