"""The records that a page holds: its tables, definition lists and repeated items."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from bs4 import BeautifulSoup, Tag

from webtools_gui.model.decision import Record
from webtools_gui.model.prompting.words import split_words
from webtools_gui.model.snapshot import Snapshot

_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_BLOCKS = {*_HEADINGS, "p", "div", "section", "article", "nav", "main", "pre", "blockquote"}
_BLOCKS |= {"header", "footer", "form", "figure", "ul", "ol", "li", "dl", "dt", "dd"}
_BLOCKS |= {"table", "tr", "td", "th"}
_BREAK = re.compile(rf"</?(?:{'|'.join(_BLOCKS)}|br)\b")
_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?(?:[$€£¥₹]|USD|EUR|GBP)")
_MAX_ITEM_BLOCKS = 14


@dataclass(frozen=True)
class Group:
    """Records that stand together."""

    kind: str
    """What to call it, such as `table`."""
    heading: str
    records: list[Record]
    is_central: bool = True
    """It stands with the page's title, and not in the frame around it."""


class PageStructure:
    """What a snapshot's HTML is made of."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._soup = BeautifulSoup(_BREAK.sub(r" \g<0>", snapshot.html), "html.parser")
        for furniture in self._soup.find_all(["nav", "aside"]):
            furniture.extract()
        # "Add to cart" is no part of a product. A heading that is a button is still a name.
        labels = {e.text for e in snapshot.elements if e.text and (e.tag == "button" or e.role == "button")}
        for text in self._soup.find_all(string=True):
            words = text.strip()
            label = next((label for label in labels if f" {words}".endswith(f" {label}")), None)
            if label and text.parent and text.parent.name in ("form", "div", "p", "li", "article"):
                text.replace_with(words.removesuffix(label))
        self._title = self._soup.find("h1")
        self.title = _text(self._title) if self._title else ""
        around = self._title.parents if self._title else ()
        self._centre = self._soup.find("main") or next(
            (tag for tag in around if tag.name != "header" and len(_children(tag)) > 1), self._soup
        )

    def groups(self) -> list[Group]:
        groups = []
        heading = ""
        central = {id(tag) for tag in [self._centre, *self._centre.find_all(True)]}
        for tag in [self._soup, *self._soup.find_all(True)]:
            if tag.name in _HEADINGS:
                heading = _text(tag)
            elif tag.name != "tr":
                found = (
                    [Group("table", heading, _rows(tag))]
                    if tag.name == "table"
                    else _groups_under(tag, heading)
                )
                groups += [
                    replace(g, records=_aligned(g.records), is_central=id(tag) in central) for g in found
                ]
        return [group for group in groups if group.records]

    def lead(self) -> Group | None:
        """The one thing that the page is about: its title and what directly follows."""
        if not self._title:
            return None
        blocks = [self._title]
        for tag in self._title.find_all_next(True, limit=60):
            if tag.name in _HEADINGS or len(blocks) > 4:
                break
            if (
                tag.name in ("p", "div")
                and _is_leaf(tag)
                and _text(tag)
                and not tag.find_parent(["li", "dd", "form", "footer"])
            ):
                blocks.append(tag)
        return Group("page", self.title, [_record_of(blocks)]) if len(blocks) > 1 else None


def _text(tag: Tag) -> str:
    return " ".join(tag.get_text().split())


def _children(tag: Tag, *names: str) -> list[Tag]:
    return [child for child in tag.children if isinstance(child, Tag) and (not names or child.name in names)]


def _is_leaf(tag: Tag) -> bool:
    return not any(isinstance(inner, Tag) and inner.name in _BLOCKS for inner in tag.descendants)


def _aligned(records: list[Record]) -> list[Record]:
    """Give every record the same keys, less those that are blank in all."""
    keys = dict.fromkeys(key for record in records for key in record)
    filled = [key for key in keys if any(record.get(key) for record in records)]
    return [{key: record.get(key) for key in filled} for record in records if any(record.values())]


def _free_key(wanted: str, taken: Record) -> str:
    return next(key for n in count(1) if (key := wanted if n == 1 else f"{wanted}_{n}") not in taken)


def _bold_text(tag: Tag) -> str:
    return " ".join(_text(bold) for bold in tag.find_all("b"))


def _heading_before(tag: Tag, otherwise: str) -> str:
    return next((_text(heading) for heading in tag.find_previous_siblings(_HEADINGS, limit=1)), otherwise)


def _rows(table: Tag) -> list[Record]:
    rows = [_children(row, "th", "td") for row in _children(table, "tr")]
    if len(rows) < 2:
        return []
    has_header = all(cell.name == "th" or _text(cell) == _bold_text(cell) for cell in rows[0])
    has_header &= rows[0][0].name == "th" or not _bold_text(rows[1][-1]) if rows[0] and rows[1] else False
    filled = sorted({at for row in rows for at, cell in enumerate(row) if _text(cell)})
    rows, width = [[row[at] for at in filled if at < len(row)] for row in rows], len(filled)
    titles = (
        [_text(cell) for cell in rows.pop(0)] if has_header else (["name", "value"] if width == 2 else [])
    )
    columns: Record = {}
    for at in range(width):
        title = "_".join(split_words(titles[at])) if at < len(titles) else ""
        columns[_free_key(title or ("column" if at else "name"), columns)] = None
    # A row with one cell filled of several is a heading between rows.
    body = [row for row in rows if width < 2 or sum(bool(_text(cell)) for cell in row) > 1]
    return [dict(zip(columns, map(_text, row), strict=False)) for row in body]


def _groups_under(parent: Tag, heading: str) -> Iterator[Group]:
    alike = defaultdict(list)
    for child in _children(parent):
        alike[child.name].append(child)
    # A manual gives each term a list of its own, and a glossary has one list for all.
    if lists := alike["dl"]:
        entries = [entry for one in lists for entry in _definitions(one)]
        yield Group("definition list", _heading_before(lists[0], heading), entries)
    for name in _HEADINGS[1:]:
        pairs = [(title, title.find_next_sibling()) for title in alike[name]]
        entries = [{"name": _text(a), "description": _text(b)} for a, b in pairs if b and b.name == "p"]
        if len(entries) == len(pairs) > 1:
            yield Group("headed paragraphs", _heading_before(pairs[0][0], heading), entries)
    for name in ("li", "article", "div", "section", "a"):
        items = [item for item in alike[name] if _text(item) and (name != "a" or not _is_leaf(item))]
        records = [_record_of(_blocks_of(item), item) for item in items]
        small = [record for record in records if 0 < len(record) <= _MAX_ITEM_BLOCKS]
        if name in ("div", "section"):
            small = _most_alike(small)
        if len(small) > (name in ("div", "section", "a")) and len(small) > 0.6 * len(items):
            yield Group("list" if name == "li" else "set of cards", _heading_before(items[0], heading), small)


def _most_alike(records: list[Record]) -> list[Record]:
    """Blocks are a set only if they have the same parts. A page's header, body and footer do not."""
    shapes = [frozenset(record) for record in records]
    usual = max(set(shapes), key=lambda shape: (shapes.count(shape), sorted(shape)), default=frozenset())
    return [
        r for r, shape in zip(records, shapes, strict=True) if len(shape & usual) > 0.6 * len(shape | usual)
    ]


def _definitions(definitions: Tag) -> Iterator[Record]:
    term = None
    for part in [definitions, *_children(definitions, "div")]:
        for child in _children(part, "dt", "dd"):
            if child.name == "dt":
                term = term or child
            elif term:
                yield {"name": _text(term), "description": _text(child.find("p") or child)}
                term = None


def _blocks_of(item: Tag) -> list[Tag]:
    """The innermost blocks of an item. An inner list counts as one, and a link beside blocks too."""
    if _is_leaf(item):
        return [item]
    blocks: list[Tag] = []
    for child in _children(item):
        if child.name in ("table", "dl", "section") or len(blocks) > _MAX_ITEM_BLOCKS:
            return []
        blocks += [child] if child.name in ("ul", "ol") else _blocks_of(child)
    return [block for block in blocks if _text(block)]


def _record_of(blocks: list[Tag], item: Tag | None = None) -> Record:
    texts = [block for block in blocks if block.name not in ("ul", "ol")]
    if not texts:
        return {}
    title = next((block for block in texts if block.name in _HEADINGS), texts[0])
    link = title if title.name == "a" else title.find("a", href=True) or title.find_parent("a")
    # In "<a>Name</a>: some words" the link is the name.
    leads = (
        link is not None
        and title.name not in _HEADINGS
        and _text(link)
        and _text(title).startswith(_text(link))
    )
    record: Record = {"name": _text(link if link and leads else title)}
    prose = max((b for b in texts if b is not title), key=lambda block: len(_text(block)), default=None)
    for block in blocks:
        text = _text(block)
        if block is title:
            continue
        if block.name in ("ul", "ol"):
            record[_free_key("details", record)] = [_text(entry) for entry in _children(block, "li")]
        elif _PRICE.search(text) and len(text) < 40:
            record[_free_key("price", record)] = text
        elif block.name != "a":
            record[_free_key("description" if block is prose else "text", record)] = text
    if item and (link := link or item.find("a", href=True)) and link.get("href"):
        record["url"] = str(link["href"])
    return record
