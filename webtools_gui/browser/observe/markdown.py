"""A snapshot's HTML as Markdown or plain text. js/outline.js writes that HTML one block to a line."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import ATX, MarkdownConverter

from webtools_gui.model.snapshot import URL_ESCAPES, ContentFormat

_CACHED_BLOCKS = 20_000
_LONGEST_CACHED = 20_000
_CONTAINER = re.compile(r"</?\w+>")
_PLAIN_BLOCK = re.compile(r"(?:<(?:p|dt)>)?([^<]*)(?:</(?:p|dt)>)?")
_MARKS = {"code": "`", "b": "**", "i": "*"}
_WORDS = r"(?:[^<`\s]++(?: [^<`\s]++)*+)"
_MARKED = "|".join(f"<{tag}>{_WORDS}</{tag}>" for tag in _MARKS)
_SIMPLE_LINE = re.compile(
    r"(?!.*(?:&#|  ))(?:<(?:p|dt)>)?"
    rf'((?:[^<]++|{_MARKED}|<a href="[^"]*">(?:[^<]++|{_MARKED})++</a>)*+)(?:</(?:p|dt)>)?'
)
_INLINE = re.compile(r"<(code|b|i)>([^<]*)</\1>")
_LINK = re.compile(r'<a href="([^"]*)">([^<]*)</a>')
_CODE_BLOCK = re.compile(r"<pre>([^<]++)</pre>")
_ITEM = re.compile(r'<li(?: value="(-?\d+)")?>(.*)</li>')
_CELL = re.compile(r"<t[dh]>(.*?)</t[dh]>")
_LINE_END = re.compile(r"<br>|</?(?:p|div|li|ul|ol|dt|dd|tr|pre|h\d|blockquote)\b[^>]*>")
_STRUCK_NUMBER = re.compile(r"<s>((?:(?!</s>)\D)*+\d.*?)</s>")
_TAG = re.compile(r'<img alt="([^"]*)"[^>]*>|<[^>]*>')


class _Converter(MarkdownConverter):
    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_noformat" in parent_tags:
            return text
        return _as_link(text, str(el["href"]))

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        source = str(el["src"]).translate(URL_ESCAPES)
        return (
            f"![{el['alt']}]({source})"
            if source and not parent_tags & {"a", "_noformat"}
            else f" {el['alt']} "
        )

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{_as_code(text)}\n\n"

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f" {_as_cell(text)} |"

    convert_th = convert_td

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return _as_item(el.get("value"), text.strip()) + "\n"


# Text is left unescaped: a model reads `snake_case` better than `snake\_case`.
_CONVERTER = _Converter(
    heading_style=ATX, escape_asterisks=False, escape_underscores=False, table_infer_header=True
)


def _as_link(text: str, address: str) -> str:
    before, after, text = " " if text.startswith(" ") else "", " " if text.endswith(" ") else "", text.strip()
    if text.count("[") != text.count("]") or text.startswith("]"):
        text = re.sub(r"[\[\]]", r"\\\g<0>", text)
    label = " ".join(text.split())
    return f"{before}[{label}]({address.translate(URL_ESCAPES)}){after}" if label else ""


def _as_code(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    code = text.strip("\n")
    return f"{fence}\n{code}\n{fence}"


def _as_cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def _as_item(number: Any, text: str) -> str:
    marker = f"{number}. " if number else "- "
    return marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), text)


def _as_inline(found: re.Match[str]) -> str:
    return f"{_MARKS[found[1]]}{found[2]}{_MARKS[found[1]]}"


def _markdown_of(block: str) -> str:
    """Most blocks are code, or a line with a few words marked, and need no tree, which is slow to build."""
    if plain := _PLAIN_BLOCK.fullmatch(block):
        return html.unescape(plain[1]).strip()
    if code := _CODE_BLOCK.fullmatch(block):
        return _as_code(html.unescape(code[1]))
    if line := _SIMPLE_LINE.fullmatch(block):
        text = _INLINE.sub(_as_inline, line[1])
        return html.unescape(_LINK.sub(lambda link: _as_link(link[2], link[1]), text)).strip()
    return convert_as_tree(block)


def convert_as_tree(block: str) -> str:
    return str(_CONVERTER.convert_soup(BeautifulSoup(block, "html.parser"))).strip()


def _text_of(block: str) -> str:
    block = _STRUCK_NUMBER.sub(r"~~\1~~", block)
    lines = _LINE_END.sub("\n", block.replace("</td>", "\t").replace("</th>", "\t"))
    text = _TAG.sub(lambda tag: tag[1] or "", re.sub(r"\n\s*\n", "\n", lines))
    return html.unescape(text.strip() if "<pre>" not in block else text).strip("\n")


def _converted(line: str, as_markdown: bool) -> str | None:
    """Convert one line of the outline. None for a line that only opens or closes a container."""
    convert = _markdown_of if as_markdown else _text_of
    if _CONTAINER.fullmatch(line):
        return None
    if item := _ITEM.fullmatch(line):
        has_list = as_markdown and "<li" in item[2]  # it stays tight only if its parent is seen
        return convert(line) if has_list else _as_item(item[1], convert(item[2]))
    if line.startswith("<tr") and as_markdown:
        return f"| {' | '.join(_as_cell(convert(cell)) for cell in _CELL.findall(line))} |"
    return convert(line)


_cached = lru_cache(_CACHED_BLOCKS)(_converted)


def _blocks(markup: str, *, as_markdown: bool) -> Iterator[str]:
    """Return each block, after its separator: items and rows stand one to a line, the rest in paragraphs."""
    previous = ""
    for line in markup.split("\n"):
        text = (_cached if len(line) <= _LONGEST_CACHED else _converted)(line, as_markdown)
        if text is None:
            previous = previous if line.endswith("div>") else ""
        elif text:
            kind = line[:3]
            yield "\n" if kind == previous and kind in ("<li", "<tr") else "\n\n"
            yield text
            if kind == "<tr" != previous and as_markdown:
                yield "\n|" + " --- |" * len(_CELL.findall(line))
            previous = kind


def render(markup: str, content_format: ContentFormat) -> str:
    """Write `snapshot.html` in a format. A large page takes long enough to need a thread."""
    if content_format is ContentFormat.HTML:
        return markup
    return "".join(_blocks(markup, as_markdown=content_format is ContentFormat.MARKDOWN)).lstrip("\n")
