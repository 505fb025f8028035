"""A run as what it saw and did at each step, less the ids, times and numbers that vary for no reason."""

import re
from collections import OrderedDict
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from webtools_gui.analysis.diff import prompt_of
from webtools_gui.matching.actions import action_of_step
from webtools_gui.matching.volatile import without_numbers
from webtools_gui.model.decision import Stop, describe_with_values
from webtools_gui.model.run import PageRef, Step
from webtools_gui.model.text import shorten
from webtools_gui.runs.view import RunView

_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_PAGES_KEPT = 200


Facts = dict[str, str]
"""In order: each fact as it is compared, and as it is shown."""


class PageSummary(NamedTuple):
    place: str
    """Its path."""
    title: str
    facts: Facts


@dataclass(frozen=True)
class StepSummary:
    """One step. The last of a run stands for its end, and has no action."""

    number: int
    page: PageSummary
    action: str | None = None
    exact_action: str = ""
    described: str = ""
    error: str | None = None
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
        action, activity = " ".join(action_of_step(step)), await view.activity(step)
        errors = {}
        for request in activity.requests:
            if request.failed and request.failure != "net::ERR_ABORTED":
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
            page=await self._page(view, step.before),
            action=without_numbers(action),
            exact_action=action,
            described=describe_with_values(step.decision),
            error=step.outcome.error if step.outcome else "It never ended",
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
            lines += [
                " ".join([*each.states(), each.type or each.tag, each.text or each.placeholder or ""])
                for each in page.elements
            ]
            place = without_numbers(urlsplit(page.url).path) if "://" in page.url else ""
            status = (
                {f"HTTP {page.status_code}": f"HTTP {page.status_code}"}
                if (page.status_code or 0) >= 400
                else {}
            )
            self._pages[key] = PageSummary(place, page.title, status | _facts(lines))
            if len(self._pages) > _PAGES_KEPT:
                self._pages.popitem(last=False)
        return self._pages[key]


def _facts(lines: list[str]) -> Facts:
    return {without_numbers(line): shorten(line, 160) for line in lines if any(map(str.isalpha, line))}
