"""The steps that a trace's actions imply by the pages on which they acted: tabs, and their headers."""

from collections import deque
from collections.abc import Iterable, Iterator

from webtools_gui.exchange.playwright.headers import HeadersInForce
from webtools_gui.exchange.playwright.trace_actions import TracedAction
from webtools_gui.exchange.playwright.trace_events import Trace, TracedCall
from webtools_gui.model.operation import BrowserOperation, OperationType

_CONTEXT = ""


def with_tabs(trace: Trace, actions: Iterable[TracedAction]) -> Iterator[TracedAction]:
    tabs = _Tabs(trace)
    for action in actions:
        yield from tabs.steps_of(action)


class _Tabs:
    def __init__(self, trace: Trace) -> None:
        self._news = deque(
            (time, event["method"], event["params"])
            for time, event in trace.happenings
            if event.get("method") in ("page", "pageClosed") and "pageId" in event.get("params", {})
        )
        self._open: list[str] = []
        """The tabs that a replay of the steps so far would have, with the one in `_recent[-1]` in front."""
        self._recent: list[str] = []
        self._headers = HeadersInForce()
        self._headers.give(_CONTEXT, "", trace.options.get("options", {}).get("extraHTTPHeaders") or ())
        self._unplaced: list[dict[str, str]] | None = None
        """The headers of a page that has not yet acted."""

    def steps_of(self, action: TracedAction) -> Iterator[TracedAction]:
        call, operation = action.call, action.operation
        self._hear_until(call.start)
        tab = call.tab
        if operation.type is OperationType.SET_HEADERS:
            yield action._replace(operation=self._set_headers(call))
            return
        if operation.type is OperationType.CLOSE_TAB:
            closed = (params["pageId"] for _, method, params in self._news if method == "pageClosed")
            if (tab := tab or next(closed, "")) not in self._open or len(self._open) < 2:
                return  # Closing the last page is the end, and no step.
        if tab in self._open and tab != self._recent[-1]:
            position = str(self._open.index(tab) + 1)
            yield _implied(call, BrowserOperation(type=OperationType.SWITCH_TAB, value=position))
        elif tab and self._open and tab not in self._open and operation.type is OperationType.NAVIGATE:
            action = action._replace(operation=operation.model_copy(update={"type": OperationType.NEW_TAB}))
        if tab:
            self._bring_to_front(tab)
        if tab and operation.type is not OperationType.CLOSE_TAB:
            if self._unplaced is not None:
                self._headers.give(_CONTEXT, tab, self._unplaced)
                self._unplaced = None
            if change := self._headers.change_for(_CONTEXT, tab):
                yield _implied(call, change)
        yield action

    def _set_headers(self, call: TracedCall) -> BrowserOperation:
        """New versions do not name the page of this call, so it counts as the one in front."""
        headers, tab = call.began["params"]["headers"], ""
        if call.began.get("class") == "Page":
            tab = call.tab or (self._recent[-1] if self._recent else "")
            if not tab:
                self._unplaced, tab = headers, "the first"
        self._headers.give(_CONTEXT, tab, headers)
        return self._headers.step_for(_CONTEXT, tab)

    def _hear_until(self, time: float) -> None:
        while self._news and self._news[0][0] < time:
            _, method, params = self._news.popleft()
            if params.get("openerPageId"):
                self._bring_to_front(params["pageId"])
            elif method == "pageClosed" and params["pageId"] in self._open:
                self._open.remove(params["pageId"])
                self._recent.remove(params["pageId"])

    def _bring_to_front(self, tab: str) -> None:
        self._open += [] if tab in self._open else [tab]
        self._recent = [*(each for each in self._recent if each != tab), tab]


def _implied(call: TracedCall, operation: BrowserOperation) -> TracedAction:
    """It takes no time, and is on the page that `call` found."""
    began = {"startTime": call.start - 0.001, "pageId": call.tab}
    own = TracedCall(began, {"endTime": began["startTime"]}, place=call.place)
    own.pages["before"] = call.pages["before"]
    return TracedAction(own, own, operation, "", None, None, replaces_text=False)
