"""The secrets that a trace gives away, in what it typed and in its sources, addresses and output."""

import re
from collections.abc import Callable, Iterator

from webtools_gui.exchange.playwright.calls import plain
from webtools_gui.exchange.playwright.trace_events import Trace, TracedCall
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.redaction.fields import kind_of_markup, kind_of_target, kind_of_typed, kind_of_unseen
from webtools_gui.redaction.finding import Found, secrets_in_address, secrets_in_text
from webtools_gui.redaction.source_code import secrets_in_source

_RESOLVED = re.compile(r"resolved to (?:\w+ )?<(\w+)([^>]{0,2000})")
_ATTRIBUTE = re.compile(r'(?<![\w-])([\w-]+)="([^"]*)"')
_TYPING = ("fill", "type", "keyboardType", "keyboardInsertText")


def typed_secret(call: TracedCall, operation: BrowserOperation, page: Snapshot | None) -> Found | None:
    """What a call typed, if that was a secret. With no snapshot, its log tells what the field was."""
    value = operation.value
    if not value or call.began.get("method") not in _TYPING:
        return None
    if page and operation.element_index:
        element = page.elements[operation.element_index - 1]
        kind = kind_of_typed(element, value) if element.secret else None
    elif resolved := _RESOLVED.search("\n".join(call.log)):
        marked = kind_of_markup(dict(_ATTRIBUTE.findall(resolved[2]))) if resolved[1] == "input" else None
        # A long tag is cut short in the log, and may have lost its type.
        by_names = (
            kind_of_unseen(operation.target, value)
            if "…" in resolved[2]
            else kind_of_target(operation.target)
        )
        kind = marked or by_names
    else:
        kind = kind_of_unseen(operation.target, value, page.elements if page else ())
    return (kind, value.rstrip("\n\t") if operation.type is OperationType.TYPE else value) if kind else None


def secrets_in_trace(trace: Trace, source_of: Callable[[str], str]) -> Iterator[Found]:
    for file in dict.fromkeys(call.place[0] for call in trace.calls.values()):
        yield from secrets_in_source(source_of(file))
    for call in trace.calls.values():
        for frames in call.pages.values():
            for frame in frames.values():
                yield from secrets_in_address(frame.get("frameUrl", "")) if frame.get("isMainFrame") else ()
    printed = [
        event.get("text", "") for _, event in trace.happenings if event["type"] in ("stdout", "stderr")
    ]
    yield from secrets_in_text(plain("\n".join([*printed, *(each["message"] for each in trace.errors)])))
