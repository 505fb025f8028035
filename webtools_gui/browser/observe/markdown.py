"""A snapshot's HTML as Markdown or plain text. js/outline.js writes that HTML one block to a line."""

import html
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import ATX, MarkdownConverter

from webtools_gui.model.snapshot import URL_ESCAPES, ContentFormat

_CACHED_BLOCKS = 20_000
_LONGEST_CACHED = 20_000
_CONTAINER = re.compile(r"</?\w+>")
_PLAIN_BLOCK = re.compile(r"(?:<(?:p|dt)>)?([^<]*)(?:</(?:p|dt)>)?")
_ITEM = re.compile(r'<li(?: value="(-?\d+)")?>(.*)</li>')
_CELL = re.compile(r"<t[dh]>(.*?)</t[dh]>")
_LINE_END = re.compile(r"<br>|</?(?:p|div|li|ul|ol|dt|dd|tr|pre|h\d|blockquote)\b[^>]*>")
_TAG = re.compile(r'<img alt="([^"]*)"[^>]*>|<[^>]*>')


class _Converter(MarkdownConverter):
    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_noformat" in parent_tags:
            return text
        before, after, text = " " * text.startswith(" "), " " * text.endswith(" "), text.strip()
        if text.count("[") != text.count("]") or text.startswith("]"):
            text = re.sub(r"[\[\]]", r"\\\g<0>", text)
        label = " ".join(text.split())
        return f"{before}[{label}]({str(el['href']).translate(URL_ESCAPES)}){after}" if label else ""

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        source = str(el["src"]).translate(URL_ESCAPES)
        return (
            f"![{el['alt']}]({source})"
            if source and not parent_tags & {"a", "_noformat"}
            else f" {el['alt']} "
        )

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall(r"`*", text)))
        code = text.strip("\n")
        return f"\n\n{fence}\n{code}\n{fence}\n\n"

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f" {_as_cell(text)} |"

    convert_th = convert_td

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return _as_item(el.get("value"), text.strip()) + "\n"


# Text is left unescaped: a model reads `snake_case` better than `snake\_case`.
_CONVERTER = _Converter(
    heading_style=ATX, escape_asterisks=False, escape_underscores=False, table_infer_header=True
)


def _as_cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def _as_item(number: Any, text: str) -> str:
    marker = f"{number}. " if number else "- "
    return marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), text)


def _convert(block: str) -> str:
    return str(_CONVERTER.convert_soup(BeautifulSoup(block, "html.parser"))).strip()


_convert_cached = lru_cache(_CACHED_BLOCKS)(_convert)


def _markdown_of(block: str) -> str:
    if plain := _PLAIN_BLOCK.fullmatch(block):
        return html.unescape(plain[1]).strip()
    return _convert_cached(block) if len(block) <= _LONGEST_CACHED else _convert(block)


def _text_of(block: str) -> str:
    lines = _LINE_END.sub("\n", block.replace("</td>", "\t").replace("</th>", "\t"))
    text = _TAG.sub(lambda tag: tag[1] or "", re.sub(r"\n\s*\n", "\n", lines))
    return html.unescape(text.strip() if "<pre>" not in block else text).strip("\n")


def _blocks(markup: str, convert: Callable[[str], str], *, as_markdown: bool) -> Iterator[str]:
    """Each block, after its separator: items and rows stand one to a line, the rest in paragraphs."""
    previous = ""
    for line in markup.split("\n"):
        if _CONTAINER.fullmatch(line):
            previous = previous if line.endswith("div>") else ""
            continue
        kind = line[:3]
        if item := _ITEM.fullmatch(line):
            has_list = as_markdown and "<li" in item[2]  # it stays tight only if its parent is seen
            text = convert(line) if has_list else _as_item(item[1], convert(item[2]))
        elif kind == "<tr" and as_markdown:
            cells = [_as_cell(convert(cell)) for cell in _CELL.findall(line)]
            text = f"| {' | '.join(cells)} |" + ("" if previous == kind else "\n|" + " --- |" * len(cells))
        else:
            text = convert(line)
        if text:
            yield "\n" if kind == previous and kind in ("<li", "<tr") else "\n\n"
            yield text
            previous = kind


def render(markup: str, content_format: ContentFormat) -> str:
    """Write `snapshot.html` in a format. A large page takes long enough to need a thread."""
    if content_format is ContentFormat.HTML:
        return markup
    as_markdown = content_format is ContentFormat.MARKDOWN
    return "".join(
        _blocks(markup, _markdown_of if as_markdown else _text_of, as_markdown=as_markdown)
    ).lstrip("\n")
