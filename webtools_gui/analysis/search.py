"""Search across a run."""

import json
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass

from webtools_gui.analysis.error_answers import ErrorAnswers
from webtools_gui.model.run import Step
from webtools_gui.model.text import shorten
from webtools_gui.runs.view import RunView

_AROUND = 40


@dataclass(frozen=True)
class SearchHit:
    """The first match in one place of one step."""

    step: int
    place: str
    """`decision`, `outcome`, `records`, `address`, `content`, `elements`, `prompt`, `reply`, `program`,
    `console` or `network`."""
    excerpt: str
    is_before: bool = False
    """Whether it belongs with the page on which the step was decided, and not the one after it."""


async def search_run(view: RunView, text: str, limit: int = 200) -> list[SearchHit]:
    """Find words in any letter case. A page that recurs is reported at the step where it first appeared."""
    if not text.strip():
        return []
    pattern = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
    hits: list[SearchHit] = []
    seen: set[str] = set()
    answers = ErrorAnswers(view)
    async for step in view.scan():
        found: dict[str, SearchHit] = {}
        async for place, words, is_before in _texts(view, step, seen, answers):
            if place not in found and (match := pattern.search(words)):
                excerpt = words[max(0, match.start() - _AROUND) : match.end() + _AROUND]
                found[place] = SearchHit(step.number, place, shorten(excerpt, 200), is_before)
        hits += found.values()
        if len(hits) >= limit:
            break
    return hits[:limit]


async def _texts(
    view: RunView, step: Step, seen: set[str], answers: ErrorAnswers
) -> AsyncIterator[tuple[str, str, bool]]:
    for decision in filter(None, (step.decision, step.proposed)):
        yield "decision", "\n".join((decision.describe(), decision.reason, *step.hints)), True
    if step.outcome:
        yield "outcome", "\n".join((step.outcome.error or "", *step.outcome.notices)), False
        records = (json.dumps(each, ensure_ascii=False) for each in step.outcome.records)
        yield "records", "\n".join(records), False
    for page in (step.before, step.after):
        if page and (key := page.signature or page.content) not in seen:
            seen.add(key)
            snapshot, is_before = await view.snapshot(page), page is step.before
            yield "address", f"{page.url} {page.title}", is_before
            yield "content", snapshot.content, is_before
            yield "elements", "\n".join(element.describe() for element in snapshot.elements), is_before
    for call in await view.calls(step):
        yield "prompt", "\n".join(part.text for part in call.prompt.parts) or call.request, True
        yield "reply", "\n".join((call.answer or call.reply, call.error or "")), True
    if program := await view.program_call(step):
        line = program.code[program.line - program.first_line :][:1]
        yield "program", "\n".join((program.locator, *line, program.output)), False
    activity = await view.activity(step)
    yield "console", "\n".join(entry.text for entry in activity.console), False
    yield "network", "\n".join(await answers.describe_requests(step)), False
