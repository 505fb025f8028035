"""A trace's calls as actions. They go through the assembler, as those of a live program do."""

from collections.abc import Iterator
from typing import NamedTuple

from webtools_gui.capture.assembler import ActionAssembler
from webtools_gui.capture.events import ActionBegan, Command, Event, PageUsed, Returned, ScriptEffect
from webtools_gui.exchange.playwright.calls import failure_of_call
from webtools_gui.exchange.playwright.inputs import check_of, input_of
from webtools_gui.exchange.playwright.trace_events import Trace, TracedCall
from webtools_gui.model.errors import Failure
from webtools_gui.model.operation import BrowserOperation
from webtools_gui.model.program import ActionTarget


class TracedAction(NamedTuple):
    call: TracedCall
    last_call: TracedCall
    operation: BrowserOperation
    selector: str
    failure: Failure | None
    script: ScriptEffect | None
    replaces_text: bool


def actions_in(trace: Trace) -> Iterator[TracedAction]:
    """Yield them in the order in which they ended."""
    assembler, base_url = ActionAssembler(), trace.options.get("options", {}).get("baseURL") or ""
    calls = [each for each in trace.calls.values() if each.began.get("class") != "Test"]
    timed = [(time, event, call) for call in calls for time, event in _events_of(call, base_url)]
    begun: dict[int, tuple[ActionBegan, TracedCall]] = {}
    last_calls: dict[int | None, TracedCall] = {}
    for _, event, call in [*sorted(timed, key=lambda each: each[0]), (0, None, None)]:
        updates, number = assembler.feed(event) if event else (assembler.finish(), None)
        for update in updates:
            if isinstance(update, ActionBegan):
                assert call is not None
                begun[update.number] = update, call
            elif update.operation:
                began, first = begun.pop(update.number)
                last, selector = last_calls.get(update.number, first), began.target.selector
                yield TracedAction(
                    first,
                    last,
                    update.operation,
                    selector,
                    update.failure,
                    began.script,
                    update.replaces_text,
                )
        if call:
            last_calls[number] = call


def _events_of(call: TracedCall, base_url: str) -> Iterator[tuple[float, Event]]:
    method, params = call.began.get("method", ""), call.began.get("params") or {}
    selector = params.get("selector") or (params.get("source") if method == "dragAndDrop" else "") or ""
    error, end = call.error, float(call.ended.get("endTime") or "inf")
    failure = None
    if error or not call.ended:
        failure = failure_of_call(
            error or "The trace ends before this call did.", call.log, has_selector=bool(selector)
        )
    # Not every version names a call's page, so a trace's input counts as that of one tab.
    common = {"id": id(call), "time": call.start / 1000, "target": ActionTarget(selector=selector)}
    closes_more = method == "close" and call.began.get("class") != "Page"
    event = None if closes_more else input_of(method, params, base_url, **common)
    if event is None and (method == "expect" or (error and selector)):
        event = Command(operation=check_of(method, params, selector, base_url), has_happened=True, **common)  # type: ignore[arg-type]
    if event:
        yield call.start, event
        yield end, Returned(id(call), end / 1000 if call.ended else 0, failure)
    elif method == "focus" or method.startswith("eval"):
        yield call.start, PageUsed("")
