"""Playwright's `trace.zip`, as a run to inspect and a sequence to replay."""

import base64
import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from typing import Any

from webtools_gui.browser.dom.reading import DomReading
from webtools_gui.browser.observe.markdown import render
from webtools_gui.browser.observe.visible import shows_secret, without_screenshot
from webtools_gui.capture.events import ScriptEffect
from webtools_gui.capture.typed_text import outside_a_field, typed_operation
from webtools_gui.exchange.archive import Archive
from webtools_gui.exchange.importers.common import ImportedRun
from webtools_gui.exchange.playwright.calls import (
    code_around,
    plain,
    whole_error,
)
from webtools_gui.exchange.playwright.inputs import emulation_of
from webtools_gui.exchange.playwright.selectors import fingerprint_of_selector, spell_locator, target_of
from webtools_gui.exchange.playwright.trace_actions import TracedAction, actions_in
from webtools_gui.exchange.playwright.trace_events import Event, Trace, TracedCall
from webtools_gui.exchange.playwright.trace_reading import ReadDom, TracePages
from webtools_gui.exchange.playwright.trace_secrets import secrets_in_trace, typed_secret
from webtools_gui.exchange.playwright.trace_tabs import with_tabs
from webtools_gui.exchange.sequences import sequence_of
from webtools_gui.matching.healing import nearest
from webtools_gui.model.activity import READING_METHODS, Activity, ConsoleEntry, RequestEntry
from webtools_gui.model.decision import Act
from webtools_gui.model.doings import failed_last_action
from webtools_gui.model.errors import Failure, FailureKind, FileFormatError
from webtools_gui.model.operation import BrowserOperation, Holder, OperationType
from webtools_gui.model.program import ProgramCall
from webtools_gui.model.run import Outcome, PageRef, Run, Source, Step, StopReason
from webtools_gui.model.sequence import Sequence, SequenceStep
from webtools_gui.model.snapshot import Box, ContentFormat, Effect, Snapshot
from webtools_gui.model.target import Target
from webtools_gui.model.text import shorten
from webtools_gui.redaction.credentials import mask_credentials
from webtools_gui.redaction.finding import Found
from webtools_gui.redaction.masker import map_text
from webtools_gui.redaction.names import Kind
from webtools_gui.redaction.sequences import TypedPasswords

_MOST_ENTRIES = 400
_LONGEST_OUTPUT = 100_000
_LONGEST_ERROR = 4000
_DRAWN_MS = 100
"""A picture comes this long after what it shows."""
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, OverflowError, OSError)


def read_trace(archive: Archive, read_dom: ReadDom) -> tuple[ImportedRun, Sequence]:
    """Read a trace as a run and a sequence. Only the sequence holds the passwords that were typed."""
    try:
        return _TraceImporter(Trace(archive), archive.path.stem, read_dom).read()
    except FileFormatError:
        raise
    except RecursionError:
        raise FileFormatError("One of its pages is nested too deeply") from None
    except _MISSHAPEN as error:
        raise FileFormatError(
            f"The trace is damaged: {type(error).__name__}: {shorten(str(error), 120)}"
        ) from None


class _TraceImporter:
    def __init__(self, trace: Trace, name: str, read_dom: ReadDom) -> None:
        self._trace = trace
        self._pages = TracePages(trace, read_dom)
        self._imported = ImportedRun(Run(id=name, source=Source.OUTSIDE))
        self._times = [time for time, _ in trace.happenings]
        self._source = cache(trace.source)
        self._passwords = TypedPasswords(Sequence())
        self._mask_text: Callable[[str], str] = self._masked_text
        self._typed: dict[float, Found] = {}
        """What each call typed into a secret field, by its start."""
        self._first_readable = math.inf
        """When a secret was first typed into a field that shows it."""

    def read(self) -> tuple[ImportedRun, Sequence]:
        acts = [
            (action.last_call if action.failure else action.call, known[0], action.failure, known[1])
            for action in with_tabs(self._trace, actions_in(self._trace))
            if (known := self._with_elements(action))
        ]
        if not acts:
            return self._read_without_steps()
        literal = Sequence(steps=tuple(SequenceStep.literal(act[1]) for act in acts))
        self._typed = {
            call.start: found
            for call, operation, _, page in acts
            if (found := typed_secret(call, operation, page and page.snapshot))
        }
        shown = secrets_in_trace(self._trace, self._source)
        self._passwords = TypedPasswords(literal, [*self._typed.values(), *shown])
        self._mask_text = cache(self._masked_text)
        acts = [(act[0], act[1].amended(self._masked_target), *act[2:]) for act in acts]
        readable = (start for start, (kind, _) in self._typed.items() if kind != Kind.PASSWORD)
        self._first_readable = min(readable, default=math.inf)
        bounds = [0, *(call.start for call, *_ in acts[1:]), float("inf")]
        for at, each in enumerate(acts):
            following = acts[at + 1][0] if at + 1 < len(acts) else None
            self._add_step(*each, following, (bounds[at], bounds[at + 1]))
        steps, size = self._imported.steps, self._trace.options.get("options", {}).get("viewport") or {}
        site = self._pages.files.store(self._imported.blobs, self._masked_text)
        steps[-1] = steps[-1].model_copy(update={"site": site})
        problem = self._mask(self._pages.problem).rstrip(".")
        error = next((plain(each["message"]).partition("\n")[0] for each in self._trace.errors), None)
        header = {
            "goal": self._mask(self._trace.title),
            "steps": len(steps),
            "created_at": steps[0].started_at,
            "updated_at": steps[-1].started_at,
            "first_url": next((step.after.url for step in steps if step.after), None),
            "viewport": (size["width"], size["height"]) if size else self._viewport_of(acts[0][0]),
            "emulation": emulation_of(self._trace.options.get("options", {})),
            "error": self._mask(error),
            "stop_reason": None if error else StopReason.STOPPED,
            "failed_step": failed_last_action(steps),
            "warnings": (f"A page of the trace could not be read. {problem}.",) if problem else (),
        }
        self._imported.run = Run.model_validate(dict(self._imported.run) | header)
        # A secret may stay in the sequence only if every export would know it again from the sequence alone.
        known_again = TypedPasswords(literal).mask_operation
        unmasked = [
            step.model_copy(update={"decision": Act(operation=act[1])})
            if Act(operation=known_again(act[1])) == step.decision
            else step
            for step, act in zip(steps, acts, strict=True)
        ]
        return self._imported, sequence_of(self._imported.run, unmasked)

    def _with_elements(self, action: TracedAction) -> tuple[BrowserOperation, DomReading | None] | None:
        """Return an action's operation as its pages complete it, and the page on which it acted."""
        call, operation = action.call, action.operation
        page = self._pages.read(call.found_page, with_marks=bool(call.pages["action"]))
        shows_effect = action.script is ScriptEffect.UNKNOWN or operation.type is OperationType.TYPE
        later = self._pages.read(action.last_call.pages["after"]) if shows_effect else None
        before, after = (each.snapshot if each else Snapshot() for each in (page, later))
        if action.script is ScriptEffect.UNKNOWN and before.html == after.html:
            return None
        index = page.marked[0] if page and page.marked and call.pages["action"] else None
        if call.began.get("method", "").startswith(("keyboard", "mouse", "touchscreen")):
            # Such a call leaves the mark of the one before it in place.
            index = _field_typed_into(before, after, index) if operation.type is OperationType.TYPE else None
        is_located = (
            operation.type not in (OperationType.EXPECT, OperationType.UNREPEATABLE) and not operation.point
        )
        if is_located and (action.selector or index) and not (operation.target and operation.target.dialog):
            target = _target(action.selector, page, index)
            operation = operation.model_copy(update={"element_index": index, "target": target})
        if operation.type is OperationType.TYPE and (field := before.element(index)) and field.takes_text:
            same = after.element(index)
            held = same.value or "" if same and same.name == field.name else None
            if field.secret:  # The trace's page does not tell what it holds.
                held = (field.value or "").strip("•") + (operation.value or "")
            operation = typed_operation(operation, held, replaces=action.replaces_text)
        elif operation.type is OperationType.TYPE:
            operation = outside_a_field(operation)
        return operation, page

    def _add_step(
        self,
        call: TracedCall,
        operation: BrowserOperation,
        failure: Failure | None,
        page: DomReading | None,
        following: TracedCall | None,
        span: tuple[float, float],
    ) -> None:
        blobs, end = self._imported.blobs, float(call.ended.get("endTime") or call.start)
        happenings = [
            event
            for _, event in self._trace.happenings[
                bisect_left(self._times, span[0]) : bisect_left(self._times, span[1])
            ]
        ]
        # The page as the next action found it has had the time to answer this one.
        tab, later = call.tab, None
        if following and following.tab == tab and not failure:
            later, end = self._pages.read(following.found_page), following.found_at
        # What a call that failed did match is marked on the page after it.
        after = later or self._pages.read(call.pages["after"], with_marks=bool(failure)) or page
        activity = _activity_of(happenings)
        effects = (
            [Effect.SENT_DATA]
            if any(each.method not in READING_METHODS for each in activity.requests)
            else []
        )
        effects += [Effect.NAVIGATED] if page and after and page.snapshot.url != after.snapshot.url else []
        effects += (
            [Effect.OPENED_TAB]
            if any(each.get("params", {}).get("openerPageId") for each in happenings)
            else []
        )
        effects += [Effect.CLOSED_TAB] if operation.type is OperationType.CLOSE_TAB else []
        dialogs = (each["params"].get("type") for each in happenings if each.get("method") == "dialog")
        effects += dict.fromkeys(Effect.ALERT if each == "alert" else Effect.DIALOG for each in dialogs)
        outcome = Outcome(
            effects=tuple(effects), duration_ms=float(call.ended.get("endTime") or call.start) - call.start
        )
        seconds = (
            self._trace.options.get("wallTime", 0) + call.start - self._trace.options.get("monotonicTime", 0)
        ) / 1000
        step = Step(
            number=len(self._imported.steps) + 1,
            source=Source.OUTSIDE,
            decision=Act(operation=self._masked_operation(call, operation)),
            started_at=datetime.fromtimestamp(seconds, UTC),
            before=self._store_page(page, call, call.found_at, operation.element_index),
            after=self._store_page(after, call, end if later else min(end + _DRAWN_MS, span[1])),
            outcome=self._mask(outcome.with_failure(failure) if failure else outcome),
            activity=blobs.add_value(self._mask(activity)) if activity != Activity() else None,
            program=blobs.add_value(
                self._mask(self._program_call(call, failure, after, happenings, is_last=not following))
            ),
        )
        self._imported.steps.append(step)

    def _masked_target(self, holder: Holder) -> dict[str, Any] | None:
        if not (target := holder.target):
            return None
        return {"target": target.model_copy(update={"fingerprint": self._mask(target.fingerprint)})}

    def _masked_operation(self, call: TracedCall, operation: BrowserOperation) -> BrowserOperation:
        if typed := self._typed.get(call.start):
            last_keys = (operation.value or "").removeprefix(typed[1])
            return operation.model_copy(update={"value": self._passwords.mask_typed(typed[1]) + last_keys})
        return self._passwords.mask_operation(operation)

    def _read_without_steps(self) -> tuple[ImportedRun, Sequence]:
        """Return the run of a test that ended before its first action, with its whole error."""
        trace, lack = self._trace, "The trace holds no action on a page"
        if not (trace.errors or trace.title):
            raise FileFormatError(lack)
        self._passwords = TypedPasswords(Sequence(), secrets_in_trace(trace, self._source))
        error = "\n".join(plain(each["message"]) for each in trace.errors)[:_LONGEST_ERROR]
        began = datetime.fromtimestamp(trace.options.get("wallTime", 0) / 1000, UTC)
        header = {
            "goal": self._mask(trace.title),
            "created_at": began,
            "updated_at": began,
            "error": self._mask(mask_credentials(error)) or None,
            "warnings": (f"{lack}.",),
        }
        self._imported.run = Run.model_validate(dict(self._imported.run) | header)
        return self._imported, sequence_of(self._imported.run, ())

    def _program_call(
        self,
        call: TracedCall,
        failure: Failure | None,
        page: DomReading | None,
        happenings: list[Event],
        *,
        is_last: bool,
    ) -> ProgramCall:
        step = self._trace.calls.get(call.began.get("stepId", ""))
        file, line = call.place if call.place[0] or step is None else step.place
        selector = (call.began.get("params") or {}).get("selector", "")
        printed = [each.get("text", "") for each in happenings if each["type"] in ("stdout", "stderr")]
        printed += [f"{each['message']}\n" for each in self._trace.errors if is_last]
        is_lost = failure is not None and failure.kind is FailureKind.NOT_FOUND
        return ProgramCall(
            method=call.began.get("method", ""),
            locator=spell_locator(selector, as_python=self._trace.options.get("sdkLanguage") == "python"),
            file=file,
            line=line,
            nearest=tuple(
                nearest(fingerprint_of_selector(selector), page.fingerprints) if is_lost else page.marked
            )
            if page and failure
            else (),
            error=whole_error(message, call.log) if (message := call.error) else "",
            output=plain("".join(printed))[-_LONGEST_OUTPUT:],
            **(code_around(source, line) if (source := self._source(file)) else {}),
        )

    def _store_page(
        self, page: DomReading | None, call: TracedCall, time: float, used: int | None = None
    ) -> PageRef | None:
        pictures = self._trace.pictures[call.tab]
        shown = pictures[: bisect_right(pictures, time, key=lambda each: each[0])][-1:]
        picture = self._trace.resource(shown[0][1]) if shown else None
        if page is None and picture is None:
            return None
        read = page.snapshot if page else Snapshot(url="")
        may_show_secret = not read.html and time >= self._first_readable
        elements, markup = list(read.elements), self._passwords.masker.mask_html(read.html)
        if used and call.box:
            box = Box(*(round(call.box[side]) for side in Box._fields))
            elements[used - 1] = elements[used - 1].model_copy(update={"box": box})
        snapshot = Snapshot(
            url=self._mask(read.url),
            title=self._mask(read.title),
            html=markup,
            content=read.content if markup == read.html else render(markup, ContentFormat.MARKDOWN),
            elements=self._mask(tuple(elements)),
            has_more_content=read.has_more_content,
            screenshot=base64.b64encode(picture).decode() if picture else None,
            viewport=self._viewport_of(call) or (0, 0),
            dom=self._mask(read.dom),
        )
        if picture and self._passwords and (may_show_secret or shows_secret(snapshot)):
            snapshot = without_screenshot(snapshot)
        return self._imported.blobs.add_page(snapshot)

    def _viewport_of(self, call: TracedCall) -> tuple[int, int] | None:
        sizes = (
            each["viewport"]
            for frames in call.pages.values()
            for each in frames.values()
            if each.get("isMainFrame")
        )
        size = next(sizes, None) or self._trace.options.get("options", {}).get("viewport")
        return (size["width"], size["height"]) if size else None

    def _mask(self, value: Any) -> Any:
        return map_text(value, self._mask_text)

    def _masked_text(self, text: str) -> str:
        return self._passwords.mask(text.encode(errors="replace").decode())


def _field_typed_into(before: Snapshot, after: Snapshot, last_used: int | None) -> int | None:
    """Return the one field whose value has changed, or else the field that was last used."""
    changed = [
        old.index
        for old, new in zip(before.elements, after.elements, strict=False)
        if old.takes_text and (old.tag, old.name) == (new.tag, new.name) and old.value != new.value
    ]
    if len(changed) == 1:
        return changed[0]
    return last_used if (used := before.element(last_used)) and used.takes_text else None


def _target(selector: str, page: DomReading | None, index: int | None) -> Target:
    """Return a call's target, with what the element that it matched looked like."""
    target = target_of(selector) if selector else Target(imported=True)
    return (
        target.model_copy(update={"fingerprint": page.fingerprints[index - 1]}) if page and index else target
    )


def _activity_of(happenings: list[Event]) -> Activity:
    console, requests = [], []
    for event in happenings:
        if event["type"] == "console":
            console.append(
                ConsoleEntry(level=event["messageType"], text=mask_credentials(event["text"][:2000]))
            )
        elif event.get("method") == "pageError":
            error = event["params"]["error"].get("error", {})
            console.append(
                ConsoleEntry(
                    level="pageerror",
                    text=mask_credentials((error.get("stack") or error.get("message", ""))[:2000]),
                )
            )
        elif event["type"] == "resource-snapshot":
            requests.append(_request_of(event["snapshot"]))
    dropped = len(console[_MOST_ENTRIES:]) + len(requests[_MOST_ENTRIES:])
    return Activity(
        console=tuple(console[:_MOST_ENTRIES]), requests=tuple(requests[:_MOST_ENTRIES]), dropped=dropped
    )


def _request_of(entry: Event) -> RequestEntry:
    request, response = entry["request"], entry["response"]
    use = next(
        (each["value"] for each in request.get("headers", ()) if each["name"].lower() == "sec-fetch-dest"), ""
    )
    return RequestEntry(
        method=request["method"],
        url=mask_credentials(request["url"][:2000]),
        kind=entry.get("_resourceType") or {"empty": "fetch"}.get(use, use),
        status=response["status"] if response["status"] > 0 else None,
        failure=response.get("_failureText"),
        duration_ms=entry["time"] if entry["time"] >= 0 else None,
    )
