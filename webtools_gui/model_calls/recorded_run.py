"""Loading the calls that a replay answers with."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace

from yarl import URL

from webtools_gui.model.errors import RunError
from webtools_gui.model.model_call import ModelCall, Prompt, PromptPart
from webtools_gui.model.placeholders import SECRET
from webtools_gui.model.replay import ReplayPlan
from webtools_gui.model.run import Source
from webtools_gui.model_calls.exchanges import parse_request
from webtools_gui.model_calls.matching import Fingerprinter, RecordedCall
from webtools_gui.model_calls.page_changes import words_of
from webtools_gui.runs.view import RunView
from webtools_gui.turns.sent_page import sent_page

_REDIRECTS = (301, 302, 303, 307, 308)
"""The client sent such a call again, and the first request gets the reply that it had then."""


async def runs_within(view: RunView) -> list[RunView]:
    """Return the run itself or, for a parent, those of its agents or tests."""
    return [await RunView.open(view.reader, each) for each in view.run.members] or [view]


async def load_calls(view: RunView, plan: ReplayPlan) -> list[RecordedCall]:
    if plan.goes_live and view.run.members:
        raise RunError(f"The run has several agents or tests. Fork one, such as {view.run.members[0]!r}")
    if plan.until is not None and plan.until > len(view):
        raise RunError(f"--until is {plan.until}, but the run has {len(view)} steps")
    recorded = [call for each in await runs_within(view) for call in await _calls_of(each, plan)]
    if plan.fork_turn and not (recorded and recorded[-1].is_fork):
        raise RunError(f"--fork is {plan.fork_turn}, but the run has no such turn with a reply to hold")
    if not (recorded or view.run.command or plan.goes_live):
        raise RunError(
            f"The run {view.run.id!r} was not made by `webtools debug`, so it has no replies to replay"
        )
    return recorded


async def _calls_of(view: RunView, plan: ReplayPlan) -> list[RecordedCall]:
    fingerprinter, recorded, turn = Fingerprinter(view.run.created_at, view.run.updated_at), [], 0
    parts: dict[PromptPart, PromptPart] = {}  # A history repeats its messages in every call.
    pages: dict[str, frozenset[str]] = {}
    async for step in view.scan():
        if (plan.until and step.number >= plan.until) or (plan.fork_turn and turn >= plan.fork_turn):
            break
        for call in await view.calls(step):
            turn += step.source is Source.OUTSIDE
            # Format 2 did not keep how a call with no reply had ended. Its retry follows it.
            has_ending = call.api and (call.status or call.ending.is_broken) and call.status not in _REDIRECTS
            if not has_ending or (plan.fork_turn and turn > plan.fork_turn):
                continue
            prompt = Prompt(parts=tuple(parts.setdefault(part, part) for part in call.prompt.parts))
            call = call.model_copy(update={"prompt": prompt})
            each = await asyncio.to_thread(recorded_call, step.number, call, fingerprinter)
            if (
                (page := step.before)
                and page.content not in pages
                and page.signature
                and not sent_page(prompt)
            ):
                pages[page.content] = words_of((await view.snapshot(page)).content)
            is_fork = turn == plan.fork_turn and call.status == 200 and not call.error
            recorded.append(
                replace(each, is_fork=is_fork, page_words=pages.get(page.content if page else ""))
            )
    return recorded


def recorded_call(step: int, call: ModelCall, fingerprinter: Fingerprinter) -> RecordedCall:
    was_streamed = bool(parse_request(call.request).get("stream")) or "stream" in URL(call.url).name.lower()
    hashes = fingerprinter.of(call.api, call.model, call.request)
    light = call.model_copy(update={"request": ""})
    return RecordedCall(call.api, call.prompt, hashes, fingerprinter.plain, step, light, was_streamed)


def secret_names(texts: Iterable[str]) -> set[str]:
    return {name for text in texts if "{{" in text for name in SECRET.findall(text)}


def secrets_to_give(recorded: Sequence[RecordedCall]) -> list[str]:
    """Return the secrets that a reply has before any prompt does, so that the program will not tell them."""
    told: set[str] = set()
    needed: set[str] = set()
    for each in recorded:
        told |= secret_names(part.text for part in each.prompt.parts)
        needed |= secret_names([each.call.reply]) - told
    return sorted(needed)
