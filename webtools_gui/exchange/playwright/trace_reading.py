"""A trace's pages, rebuilt in our browser and read as live ones are."""

from bisect import bisect_left
from collections.abc import Callable

from webtools_gui.browser.dom.reading import DomReading
from webtools_gui.browser.dom.rebuilding import Files
from webtools_gui.exchange.playwright.trace_dom import TraceDoms, without_marks
from webtools_gui.exchange.playwright.trace_events import Event, Trace
from webtools_gui.exchange.playwright.trace_files import TraceFiles
from webtools_gui.model.errors import BrowserError
from webtools_gui.model.operation import Point
from webtools_gui.model.snapshot import Dom, Snapshot
from webtools_gui.stores.blobs import digest_of

ReadDom = Callable[[Dom, tuple[int, int], Point | None, Files], DomReading]
"""`DomReader.read`, for a thread that waits."""


class TracePages:
    """A page that has not changed is read once."""

    def __init__(self, trace: Trace, read_dom: ReadDom) -> None:
        self.files = TraceFiles(trace)
        self.problem = ""
        """Why a page could not be read, if one could not."""
        self._doms = TraceDoms(trace, self.files)
        self._read_dom = read_dom
        self._by_snapshot: dict[int, DomReading] = {}
        self._by_content: dict[tuple[str, tuple[int, int], Point | None], DomReading] = {}
        self._styles: dict[str, str] = {}
        moves = (call for call in trace.calls.values() if call.point or call.began.get("method") == "goto")
        self._moves = sorted(moves, key=lambda call: call.start)

    def read(self, frames: dict[str, Event], *, with_marks: bool = False) -> DomReading | None:
        """Return None if the trace has no snapshot. A page that cannot be read has only its address."""
        if (main := next((each for each in frames.values() if each.get("isMainFrame")), None)) is None:
            return None
        if with_marks or id(main) not in self._by_snapshot:
            reading = self._reading_of(main, frames, with_marks) or DomReading(Snapshot())
            snapshot = reading.snapshot.model_copy(update={"url": str(main["frameUrl"])})
            self._by_snapshot[id(main)] = reading._replace(snapshot=snapshot)
        return self._by_snapshot[id(main)]

    def _reading_of(self, main: Event, frames: dict[str, Event], with_marks: bool) -> DomReading | None:
        if (dom := self._doms.dom_of(main, frames)) is None:
            self.problem = "It has too many nodes"
            return None
        plain, size = without_marks(dom), main["viewport"]
        viewport, pointer = (int(size["width"]), int(size["height"])), self._pointer_at(main)
        key = digest_of((plain.tree + plain.styles).encode()), viewport, pointer
        if key in self._by_content and not (with_marks and plain != dom):
            return self._by_content[key]
        try:
            reading = self._read_dom(dom if with_marks else plain, viewport, pointer, self.files.file_at)
        except BrowserError as error:
            self.problem = self.problem or str(error)
            return None
        if own := reading.snapshot.dom:  # They are long, and seldom differ.
            own = own.model_copy(update={"styles": self._styles.setdefault(own.styles, own.styles)})
            reading = reading._replace(snapshot=reading.snapshot.model_copy(update={"dom": own}))
        self._by_content[key] = reading._replace(marked=())
        return reading

    def _pointer_at(self, main: Event) -> Point | None:
        """Where a call had left the pointer on purpose, as on a menu that it opens."""
        at = bisect_left(self._moves, float(main.get("timestamp", 0)), key=lambda call: call.start)
        for call in reversed(self._moves[max(at - 2, 0) : at]):
            if call.began["callId"] != main["callId"] or call.pages["after"].get(main["frameId"]) is main:
                return (
                    call.point if call.began.get("method") == "hover" and call.tab == main["pageId"] else None
                )
        return None
