"""Each part of a step as plain text, for a terminal or a coding assistant."""

import asyncio
from enum import StrEnum

from webtools_gui.analysis.error_answers import ErrorAnswers
from webtools_gui.model.decision import describe_with_values
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.run import Step
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import counted, shorten
from webtools_gui.runs.view import RunView
from webtools_gui.turns.agent_view import agent_view, lines_not_sent

_MOST_LINES = 12
"""Of each kind, in a step's summary."""


class Part(StrEnum):
    PAGE = "page"
    ELEMENTS = "elements"
    CHANGES = "changes"
    PROMPT = "prompt"
    REPLY = "reply"
    CONSOLE = "console"
    NETWORK = "network"
    OUTPUT = "output"
    CODE = "code"


def status_of(step: Step) -> str:
    return step.outcome.status.replace("_", " ") if step.outcome else "unfinished"


class StepParts:
    def __init__(self, view: RunView, step: Step, *, is_before: bool = False) -> None:
        """The page is the one after the step, unless `is_before` or it has none."""
        self.page = step.before if is_before or not step.after else step.after
        self._view = view
        self._step = step
        self._answers = ErrorAnswers(view)

    async def text_of(self, part: Part) -> str:
        """Return "" if the step has no such part."""
        lines: list[str] = await getattr(self, f"_{part}")()
        return "\n".join(lines)

    async def summary(self) -> str:
        """Return what happened in the step, what its model was not shown, and which parts it has."""
        step, activity = self._step, await self._view.activity(self._step)
        lines = [f"Step {step.number}, {status_of(step)}: {describe_with_values(step.decision)}"]
        lines += [f"Reason: {step.decision.reason}"] if step.decision.reason else []
        if outcome := step.outcome:
            lines += [
                *([f"Error: {outcome.error}"] if outcome.error else []),
                *(f"Notice: {each}" for each in outcome.notices),
            ]
        for side, page in (("Before", step.before), ("After", step.after)):
            lines += [f"{side}: {page.url} {page.title}".rstrip()] if page else []
        sections = {
            "The model's reply": await self._reply(),
            "What its prompt lacked": await self._missing_from_prompt(),
            "Changes": await self._changes(),
            "Failed requests": [
                line
                for line, each in zip(await self._network(), activity.requests, strict=False)
                if each.failed
            ],
            "Console": await self._console(),
        }
        for title, found in sections.items():
            found = [shorten(each, 300) for each in "\n".join(found).splitlines()]
            more = (
                [f"… and {counted(len(found) - _MOST_LINES, 'line')} more"]
                if len(found) > _MOST_LINES
                else []
            )
            lines += ["", title, *(f"  {each}" for each in (*found[:_MOST_LINES], *more))] if found else []
        parts = [part for part in Part if await self.text_of(part)]
        return "\n".join([*lines, "", f"Its parts: {', '.join(parts)}"])

    async def _snapshot(self) -> Snapshot:
        return await self._view.snapshot(self.page) if self.page else Snapshot()

    async def _page(self) -> list[str]:
        page = await self._snapshot()
        return [page.headline(), "", page.content] if self.page else []

    async def _elements(self) -> list[str]:
        return [each.describe() for each in (await self._snapshot()).elements]

    async def _changes(self) -> list[str]:
        if not (changes := await self._view.changes(self._step)):
            return []
        return [
            *(f"+ {each}" for each in changes.added_lines),
            *(f"+ {each.describe()}" for each in changes.added),
            *(f"~ {new.describe()}" for _, new in changes.changed),
            *(f"- {each}" for each in changes.removed_lines),
            *(f"- {each.describe()}" for each in changes.removed),
        ]

    async def _prompt(self) -> list[str]:
        calls, lines = await self._view.calls(self._step), []
        for number, call in enumerate(calls, 1):
            lines += _heading(number, calls)
            lines += [line for part in call.prompt.parts for line in (f"[{part.name}]", part.text)] or [
                call.request
            ]
        missing = await self._missing_from_prompt()
        return lines + (["", "[WebTools: what the last prompt lacked]", *missing] if missing else [])

    async def _missing_from_prompt(self) -> list[str]:
        if not ((calls := await self._view.calls(self._step)) and self._step.before):
            return []
        page = await self._view.snapshot(self._step.before)
        if (seen := await asyncio.to_thread(agent_view, calls[-1].prompt, page)) is None:
            return await asyncio.to_thread(lines_not_sent, calls[-1].prompt, page)
        return [
            *(f"Cut: {each.why}" for each in seen.cuts),
            *(page.content[start:end] for start, end in seen.missing_content),
            *(element.describe() for index in seen.missing if (element := page.element(index))),
        ]

    async def _reply(self) -> list[str]:
        calls, lines = await self._view.calls(self._step), []
        for number, call in enumerate(calls, 1):
            lines += [
                *_heading(number, calls),
                *filter(None, (call.answer or call.reply, call.error and f"Error: {call.error}")),
            ]
        return lines

    async def _console(self) -> list[str]:
        return [f"{each.level}: {each.text}" for each in (await self._view.activity(self._step)).console]

    async def _network(self) -> list[str]:
        activity = await self._view.activity(self._step)
        lines = await self._answers.describe_requests(self._step)
        return lines + (
            [f"{activity.dropped:,} more requests or messages were not kept"] if activity.dropped else []
        )

    async def _output(self) -> list[str]:
        call = await self._view.program_call(self._step)
        return call.output.splitlines() if call else []

    async def _code(self) -> list[str]:
        if not (call := await self._view.program_call(self._step)):
            return []
        code = [
            f"{'>' if at == call.line else ' '}{at:>5}  {line}"
            for at, line in enumerate(call.code, call.first_line)
        ]
        place = f"{call.file}:{call.line}" if call.file else ""
        return [each for each in (f"{call.method} {call.locator}".strip(), place, *code, call.error) if each]


def _heading(number: int, calls: list[ModelCall]) -> list[str]:
    return [f"=== Call {number} of {len(calls)}, to {calls[number - 1].model} ==="] if len(calls) > 1 else []
