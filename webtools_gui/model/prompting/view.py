"""A snapshot's description, bounded on any page: by relevance, in pages, or by a search."""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, groupby

from webtools_gui.model.prompting.words import terms_of
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import StrippedText, quote, shorten

Size = Callable[[str], int]

MIN_LIMIT = 1_000
_GAP = "[…]\n"
_FRAME = 350
"""Room for the section titles and the note."""


@dataclass(frozen=True)
class View:
    """As much of a snapshot as fits."""

    headline: str
    content: str
    elements: str
    note: str = ""
    """What was left out, if anything."""
    omitted_elements: tuple[int, ...] = ()
    omitted_content: tuple[tuple[int, int], ...] = ()
    """Start and end offsets into the snapshot's content."""
    pages: int = 1

    def describe(self) -> str:
        """Equal to `snapshot.describe()` when all of it fits."""
        text = f"{self.headline}\n\nContent:\n{self.content}\n\nElements:\n{self.elements}"
        return f"{text}\n\n{self.note}" if self.note else text


def view_of(
    snapshot: Snapshot,
    limit: int,
    *,
    goal: str = "",
    page: int | None = None,
    search: str | None = None,
    size: Size = len,
) -> View:
    """Fit a snapshot into `limit`, as measured by `size`.

    With a `goal`, keep what has most to do with it. Otherwise, or given a `page` (from 1), go in order: the
    pages together hold everything. With `search`, go through only what has all of its words.
    """
    if limit < MIN_LIMIT:
        raise ValueError(f"The limit must be at least {MIN_LIMIT}")
    search = search and search.strip()
    lines = [element.describe() for element in snapshot.elements]
    lean = snapshot.lean_content()
    whole = View(snapshot.headline(), lean.text, "\n".join(lines) or "(none)")
    if not search and page in (None, 1) and size(whole.describe()) <= limit:
        return whole

    headline = clip(whole.headline, limit // 6, size)
    room = limit - size(headline) - _FRAME
    longest = min(500, room // 20)
    passages = re.findall(
        rf"[^\n]{{0,{longest}}}\n{{1,3}}|[^\n]{{1,{longest}}} |[^\n]{{1,{longest}}}", lean.text
    )
    content = _TextPieces(passages, size, _GAP)
    elements = _TextPieces([clip(line, room // 4, size) + "\n" for line in lines], size, "")
    if search:
        content.narrow(search, around=2)
        elements.narrow(search, around=0)
    content_room = min(content.cost(), max(room * 3 // 5, room - elements.cost()))
    content_pages, element_pages = content.pages(content_room), elements.pages(room - content_room)
    pages = max(len(content_pages), len(element_pages), 1)

    if goal and not search and page is None:
        content.chosen = content.best(_passage_scores(passages, lean, snapshot, goal), content_room)
        elements.chosen = elements.best(_element_scores(lines, snapshot, goal), room - content_room)
        place = f"This is what has most to do with the goal, out of {pages} pages."
    else:
        page = 1 if page is None else page
        content.chosen = content_pages[page - 1] if 0 < page <= len(content_pages) else []
        elements.chosen = element_pages[page - 1] if 0 < page <= len(element_pages) else []
        place = f"This is page {page} of {pages}" if 0 < page <= pages else f"The last page is {pages}"
        place += f" of the matches for {quote(clip(shorten(search, 60), 60, size))}." if search else "."
        if search and not content_pages and not element_pages:
            place = f"Nothing matches {quote(clip(shorten(search, 60), 60, size))}."

    left_out = content.omitted_spans()
    spans = tuple((lean.place_of(start), lean.place_of(end)) for start, end in left_out)
    omitted = tuple(
        snapshot.elements[at].index for at in sorted(set(range(len(lines))) - set(elements.chosen))
    )
    note = (
        f"Left out: {sum(end - start for start, end in left_out):,} of {len(lean.text):,} characters of"
        f" content and {len(omitted):,} of {len(lines):,} elements. {place}"
    )
    return View(headline, content.text(), elements.text() or "(none)", note, omitted, spans, pages)


def clip(text: str, limit: int, size: Size = len) -> str:
    """Cut the longest lines of `text`, and then its end, until it fits."""
    width = limit
    while size(text) > limit and width > 0:
        if width > 100 and "\n" in text:
            text = "\n".join(line if len(line) <= width else line[:width] + "…" for line in text.split("\n"))
            width = width * 2 // 3
        else:
            width = min(len(text) * limit // size(text), len(text)) - 4
            text = text[: max(width, 0)] + "…"
    return text


class _TextPieces:
    """Pieces of text in page order, from which some are chosen."""

    def __init__(self, pieces: list[str], size: Size, gap: str) -> None:
        self._pieces = pieces
        self._sizes = [size(piece) for piece in pieces]
        self._gap = gap
        self._gap_size = size(gap) + 1 if gap else 0
        self.chosen = list(range(len(pieces)))

    def narrow(self, search: str, around: int) -> None:
        words = search.casefold().split()
        texts = [piece.casefold().replace("\\", "") for piece in self._pieces]
        # A long line is several pieces, and a word may be split between two.
        hits = [
            at
            for at, text in enumerate(texts)
            if all(word in (text if text.endswith("\n") else "".join(texts[at : at + 2])) for word in words)
        ]
        near = {at + step for at in hits for step in range(-(around // 2), around + 1)}
        self.chosen = [at for at in self.chosen if at in near]

    def _cost_of(self, at: int, follows_another: bool) -> int:
        return self._sizes[at] + (0 if follows_another else self._gap_size)

    def cost(self) -> int:
        chosen = set(self.chosen)
        return sum(self._cost_of(at, at - 1 in chosen) for at in chosen)

    def pages(self, room: int) -> list[list[int]]:
        pages: list[list[int]] = []
        left = -1
        for at in self.chosen:
            left -= self._cost_of(at, bool(pages) and pages[-1][-1] == at - 1)
            if left < 0:
                pages.append([])
                left = room - self._cost_of(at, follows_another=False)
            pages[-1].append(at)
        return pages

    def best(self, scores: list[float], room: int) -> list[int]:
        if self.cost() <= room:
            return self.chosen
        taken: set[int] = set()
        for at in sorted(self.chosen, key=lambda at: -scores[at]):
            cost = self._cost_of(at, at - 1 in taken or at + 1 in taken)
            if cost > room:
                break
            room -= cost
            taken.add(at)
        return sorted(taken)

    def _runs(self) -> list[tuple[bool, str]]:
        chosen = set(self.chosen)
        runs = groupby(range(len(self._pieces)), key=chosen.__contains__)
        return [(is_kept, "".join(self._pieces[at] for at in run)) for is_kept, run in runs]

    def text(self) -> str:
        text = ""
        for is_kept, run in self._runs():
            text += run if is_kept else ("\n" if text[-1:] not in ("", "\n") else "") + self._gap
        return text.rstrip("\n")

    def omitted_spans(self) -> tuple[tuple[int, int], ...]:
        spans, start = [], 0
        for is_kept, run in self._runs():
            if not is_kept:
                spans.append((start, start + len(run)))
            start += len(run)
        return tuple(spans)


def _relevance(texts: list[str], goal: str) -> list[float]:
    """A word of the goal counts for more the fewer texts have it, and for nothing if all do."""
    wanted = terms_of(goal)
    found = [wanted & terms_of(text) for text in texts]
    counts = Counter(term for terms in found for term in terms)
    return [math.fsum(math.log(len(texts) / counts[term]) for term in terms) for terms in found]


def _is_in_view(snapshot: Snapshot, at: int) -> bool:
    box = snapshot.elements[at].box
    return box is not None and not snapshot.elements[at].clipped and 0 <= box.y < snapshot.viewport[1]


def _passage_scores(passages: list[str], lean: StrippedText, snapshot: Snapshot, goal: str) -> list[float]:
    """A match lends weight to what follows it and to its heading, and so does the part on the screen."""
    scores = _relevance(passages, goal)
    on_screen = [e.text for at, e in enumerate(snapshot.elements) if e.text and _is_in_view(snapshot, at)]
    landmarks = [f"[{text}]" for text in on_screen[:50] if snapshot.content.count(f"[{text}]") == 1]
    middle = landmarks[len(landmarks) // 2] if landmarks else None
    ends = [lean.place_of(end) for end in accumulate(map(len, passages))]
    focus = bisect(ends, snapshot.content.index(middle)) if middle else 0
    carried, heading, table_head = 0.0, 0, None
    for at, passage in enumerate(passages):
        heading = at if passage.startswith("#") else heading
        table_head = (at if table_head is None else table_head) if passage.startswith("|") else None
        carried = scores[at] = max(scores[at], carried * 0.85)
        for above in {heading, max(at - 1, 0), at if table_head is None else table_head}:
            scores[above] = max(scores[above], carried * (0.6 if above == at - 1 else 0.95))
    return [score + 3 / (1 + min(at, abs(at - focus)) / 8) for at, score in enumerate(scores)]


def _element_scores(lines: list[str], snapshot: Snapshot, goal: str) -> list[float]:
    """Fields and buttons are few and are how things get done, so they come before links."""
    return [
        score
        + 2 * _is_in_view(snapshot, at)
        + 2.5 * (element.is_field or element.submits)
        + (not element.href)
        for at, (score, element) in enumerate(zip(_relevance(lines, goal), snapshot.elements, strict=True))
    ]
