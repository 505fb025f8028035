"""A page's content cut into parts that are quick to lay out, made safe to render, and searched. No Qt."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html.parser import HTMLParser
from typing import NamedTuple, Self

from webtools_gui.model.snapshot import ContentFormat, Snapshot
from webtools_gui.model.text import estimate_tokens

PART_LENGTH = 16_000
"""Qt lays text out on the window's thread, and takes seconds over a whole long page."""

_BREAKS = {
    ContentFormat.HTML: ("<h2", "<table", "<p", "<li", "<tr", "<"),
    ContentFormat.MARKDOWN: ("\n\n", "\n- ", "\n* ", "\n", " "),
    ContentFormat.PLAIN_TEXT: ("\n\n", "\n", " "),
}
_MARKUP = {
    ContentFormat.HTML: re.compile(r"<[^<>]*>"),
    ContentFormat.MARKDOWN: re.compile(r"\]\([^()\s]*\)|(?<!\\)[\[*`]|\\(?=[\W_])"),
}
_FENCE = re.compile(r"^ *```", re.MULTILINE)
_KEPT_TAGS = re.compile(
    r"h[1-6]|p|div|[ou]l|li|d[ltd]|blockquote|pre|code|[biusa]|strong|em|su[bp]|[bh]r|t[rdh]|table"
)
_DEEPEST = 24
# Unicode's noncharacters carry the spans through the Markdown renderer.
_OPENERS = {"unseen": "\ufdd0", "changed": "\ufdd1", "cut": "\ufdd2"}
_CLOSER = "\ufdd3"
_TONES = {opener: tone for tone, opener in _OPENERS.items()}
_SIGNS = re.compile("([\ufdd0-\ufdd3])")
_LINE_START = re.compile(r"(?:[ \t>|]|#+ |[-*+] |\d+\. )*")
_NO_WORDS = re.compile(r"[-:| ]*|```.*")


class Span(NamedTuple):
    """A stretch of the content, and its class in the style sheet: `unseen`, `changed` or `cut`."""

    start: int
    end: int
    tone: str


def spans_of_lines(text: str, lines: Iterable[str], tone: str) -> list[Span]:
    """Return where these whole lines stand. Of a line that recurs, the last ones are taken."""
    wanted, spans, end = Counter(lines), [], len(text)
    for line in reversed(text.split("\n")):
        if wanted[line] > 0:
            wanted[line] -= 1
            spans.append(Span(end - len(line), end, tone))
        end -= len(line) + 1
    return spans


class Match(NamedTuple):
    part: int
    nth: int
    """How many matches come before it in its part."""


@dataclass(frozen=True)
class PagedText:
    """One snapshot's content in one format. Making one and its methods are slow: use a thread."""

    text: str = ""
    format: ContentFormat = ContentFormat.PLAIN_TEXT
    parts: tuple[str, ...] = ("",)
    tokens: int = 0

    @classmethod
    def of(cls, snapshot: Snapshot, format: ContentFormat) -> Self:
        text = snapshot.content
        if format is not snapshot.format and snapshot.html:
            from webtools_gui.browser.observe.markdown import render

            text = render(snapshot.html, format)
        else:
            format = snapshot.format
        return cls(text, format, split(text, format), estimate_tokens(text))

    def rendered(self, part: int, spans: Sequence[Span] = (), *, as_source: bool = False) -> str:
        """A part as HTML that holds no address and no style, so that it can load nothing."""
        text = self._signed(part, spans)
        if as_source or self.format is ContentFormat.PLAIN_TEXT:
            return f'<p style="white-space: pre-wrap">{_Cleaner().clean(html.escape(text))}</p>'
        if self.format is ContentFormat.MARKDOWN:
            from markdown_it import MarkdownIt

            in_code = sum(len(_FENCE.findall(earlier)) for earlier in self.parts[:part]) % 2
            text = MarkdownIt("js-default").render(("```\n" if in_code else "") + text)
        return _Cleaner().clean(text).rstrip()  # Qt would end the last paragraph with a space.

    def _signed(self, part: int, spans: Sequence[Span]) -> str:
        """Return a part with marks around the lines of the spans, inside any heading's or item's markup."""
        text, offset = _SIGNS.sub("\ufffd", self.parts[part]), sum(map(len, self.parts[:part]))
        pieces, done = [], 0
        for start, end, tone in sorted(spans):
            start, end = max(start - offset, done), min(end - offset, len(text))
            if start < end:
                pieces += [
                    text[done:start],
                    "\n".join(_sign(line, tone) for line in text[start:end].split("\n")),
                ]
                done = end
        return "".join([*pieces, text[done:]])

    def find(self, words: str, *, rendered: bool) -> list[Match]:
        """Return where `words` stand, in any letter case.

        What rendering hides is not searched when rendered.
        """
        markup = _MARKUP.get(self.format) if rendered else None
        texts = (html.unescape(markup.sub("", part)) if markup else part for part in self.parts)
        counts = (text.lower().count(words.lower()) if words else 0 for text in texts)
        return [Match(part, nth) for part, count in enumerate(counts) for nth in range(count)]


def _sign(line: str, tone: str) -> str:
    lead = _LINE_START.match(line)
    start, end = lead.end() if lead else 0, len(line.rstrip("| \\"))
    if start >= end or _NO_WORDS.fullmatch(line, start):
        return line
    return f"{line[:start]}{_OPENERS[tone]}{line[start:end]}{_CLOSER}{line[end:]}"


def split(text: str, format: ContentFormat) -> tuple[str, ...]:
    """Cut `text`, losing nothing, at the strongest break in the second half of each part."""
    parts, start = [], 0
    while len(text) - start > PART_LENGTH:
        limit = start + PART_LENGTH
        breaks = (text.rfind(mark, start + PART_LENGTH // 2, limit) for mark in _BREAKS[format])
        end = next((place for place in breaks if place >= 0), limit)
        parts.append(text[start:end])
        start = end
    return (*parts, text[start:])


class _Cleaner(HTMLParser):
    """Writes HTML again from its text and its plain structural tags."""

    def __init__(self) -> None:
        super().__init__()
        self._written: list[str] = []
        self._open: list[str] = []
        self._tone: str | None = None

    def clean(self, markup: str) -> str:
        self.feed(markup)
        self.close()
        return "".join(self._written)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "img" and given.get("alt"):
            self._written.append(f"<i>[{html.escape(given['alt'] or '')}]</i>")
        elif tag in ("br", "hr"):
            self._written.append(f"<{tag}>")
        elif _KEPT_TAGS.fullmatch(tag) and len(self._open) < _DEEPEST:
            spans = (name for name in ("colspan", "rowspan") if re.fullmatch("[1-9]", given.get(name) or ""))
            self._written.append(f"<{tag}{''.join(f' {name}={given[name]}' for name in spans)}>")
            self._open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        while tag in self._open:
            self._written.append(f"</{self._open.pop()}>")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem in ("script", "style"):
            return
        for piece in filter(None, _SIGNS.split(data)):
            if _SIGNS.fullmatch(piece):
                self._tone = _TONES.get(piece)
            elif self._tone:
                self._written.append(f"<span class={self._tone}>{html.escape(piece)}</span>")
            else:
                self._written.append(html.escape(piece))
