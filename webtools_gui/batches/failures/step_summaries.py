"""A run as what it saw and did at each step, less the ids, times and numbers that vary for no reason."""

import re
from collections import OrderedDict
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from webtools_gui.analysis.diff import prompt_of
from webtools_gui.batches.failures.actions import Action, ActionKind, actions_of, told_by_figures
from webtools_gui.matching.volatile import without_ids_and_timestamps, without_numbers
from webtools_gui.model.activity import READING_METHODS
from webtools_gui.model.decision import Act, Stop, describe_with_values
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.run import PageRef, Step
from webtools_gui.model.text import shorten
from webtools_gui.runs.view import RunView

_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_PAGES_KEPT = 200
CONTROL = "\0"
"""Begins a fact that stands for an element."""
_CALLS, _MEDIA = ("fetch", "xhr"), ("image", "font", "media", "ping")


Facts = dict[str, str]
"""In order: each fact as it is compared, and as it is shown."""


class PageSummary(NamedTuple):
    place: str
    """Its path."""
    title: str
    facts: Facts
    address: str = ""
    """Its path and query, with their numbers."""
    labels: frozenset[str] = frozenset()
    """The words of the elements that can be used."""
    demanded: frozenset[str] = frozenset()
    """Those of the fields that are required or invalid."""
    by_figures: frozenset[int] = frozenset()
    """The indexes of the twins that only their figures tell apart."""
    exact_address: str = ""
    """With its ids too."""


@dataclass(frozen=True)
class StepSummary:
    """One step. The last of a run stands for its end, and has no action."""

    number: int
    page: PageSummary
    actions: tuple[Action, ...] = ()
    described: str = ""
    error: str | None = None
    failed_locator: bool = False
    """Whether a program's locator found nothing, so that the step could not be named as in other runs."""
    sent: tuple[str, ...] = ()
    """The requests by which it sent data."""
    submits: bool = False
    """Whether it sent a form, or tried to."""
    errors: Facts | None = None
    """The requests that failed behind it, and the page's errors."""
    prompt: Facts | None = None
    crash: str | None = None
    """The uncaught error with which a program ended here."""


class StepSummaryReader:
    def __init__(self) -> None:
        self._pages: OrderedDict[str, PageSummary] = OrderedDict()

    async def read(self, view: RunView) -> list[StepSummary]:
        steps = await view.steps()
        last = steps[-1].after or steps[-1].before if steps else None
        summaries = [await self._summarise(view, step) for step in steps]
        call = await view.program_call(steps[-1]) if steps and view.run.exit_status else None
        crash = shorten(call.uncaught_error, 160) if call and call.uncaught_error else None
        if crash and isinstance(steps[-1].decision, Stop):  # That step only stands for the program's end.
            summaries.pop()
        return [*summaries, StepSummary(len(steps), await self._page(view, last), crash=crash)]

    async def _summarise(self, view: RunView, step: Step) -> StepSummary:
        activity, errors = await view.activity(step), {}
        page = await self._page(view, step.before)
        actions, outcome = actions_of(step, page.by_figures), step.outcome
        origin = urlsplit(step.before.url).netloc if step.before else ""
        sent = tuple(
            f"{each.method} {without_numbers(urlsplit(each.url).path)}"
            for each in activity.requests
            if each.method not in READING_METHODS
            and (each.kind == "document" or (each.kind in _CALLS and urlsplit(each.url).netloc == origin))
        )
        target = step.decision.operation.target if isinstance(step.decision, Act) else None
        is_submit = bool(target and target.fingerprint and target.fingerprint.type == "submit")
        for request in activity.requests:
            if request.failed and request.failure != "net::ERR_ABORTED" and request.kind not in _MEDIA:
                result, path = (
                    f"HTTP {request.status}" if request.status else request.failure,
                    urlsplit(request.url).path,
                )
                errors[f"{request.method} {without_numbers(path)} {result}"] = (
                    f"{request.method} {shorten(path, 100)} gave {result}"
                )
        for entry in activity.console:
            if entry.level == "pageerror":
                line = shorten(entry.text.partition("\n")[0], 160)
                errors[without_numbers(line)] = f"The page threw {line}"
        return StepSummary(
            number=step.number,
            page=page,
            actions=actions,
            failed_locator=bool(step.program and outcome and outcome.error_kind is FailureKind.NOT_FOUND),
            sent=sent,
            submits=actions[0].kind is ActionKind.OTHER and (is_submit or bool(sent)),
            described=describe_with_values(step.decision),
            error=None if isinstance(step.decision, Stop) else outcome.error if outcome else "It never ended",
            errors=errors,
            prompt=_facts((await prompt_of(view, step)).splitlines()) if step.calls else None,
        )

    async def _page(self, view: RunView, stored: PageRef | None) -> PageSummary:
        if stored is None:
            return PageSummary("", "", {})
        if (key := stored.signature or stored.content) not in self._pages:
            page = await view.snapshot(stored)
            lines = [
                line.lstrip("#-*>| ").rstrip("*| ")
                for line in _LINK_TARGET.sub("]", page.content).replace("[", "").replace("]", "").splitlines()
            ]
            named = [(each, each.text or each.placeholder or "") for each in page.elements]
            controls = {
                CONTROL + without_numbers(" ".join([*each.states(), each.type or each.tag, words])): shorten(
                    f"{words} ({', '.join([*each.states(), each.type or each.role or each.tag])})", 160
                )
                for each, words in named
            }
            url = urlsplit(page.url if "://" in page.url else "")
            # A single-page application has its path after the hash sign.
            path = url.path + (f"#{url.fragment}" if url.fragment.startswith(("/", "!")) else "")
            status = (
                {f"HTTP {page.status_code}": f"HTTP {page.status_code}"}
                if (page.status_code or 0) >= 400
                else {}
            )
            self._pages[key] = PageSummary(
                without_numbers(path),
                page.title,
                status | _facts(lines) | controls,
                without_ids_and_timestamps(f"{path}?{url.query}"),
                frozenset(without_numbers(words) for each, words in named if not each.disabled),
                frozenset(without_numbers(words) for each, words in named if each.required or each.invalid),
                told_by_figures(page.elements),
                f"{path}?{url.query}",
            )
            if len(self._pages) > _PAGES_KEPT:
                self._pages.popitem(last=False)
        return self._pages[key]


def _facts(lines: list[str]) -> Facts:
    return {without_numbers(line): shorten(line, 160) for line in lines if any(map(str.isalpha, line))}
