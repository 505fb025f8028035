"""Getting a replay ready, and its verdict."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

from webtools_gui.capture.recording.replay_check import Expected, actions_in
from webtools_gui.matching.pages import stable_signature_of
from webtools_gui.model.doings import operation_of
from webtools_gui.model.errors import RunError
from webtools_gui.model.placeholders import placeholder, secret_names
from webtools_gui.model.replay import ReplayDivergence, ReplayPlan, ReplayVerdict
from webtools_gui.model_calls.matching import RecordedCall
from webtools_gui.model_calls.recorded_run import load_calls, runs_within, secrets_to_give
from webtools_gui.model_calls.replaying import Replayer
from webtools_gui.redaction.environment import secrets_in
from webtools_gui.redaction.names import is_ambiguous, kind_of
from webtools_gui.redaction.secrets import Secrets, stand_in_for, variable_of
from webtools_gui.runs.view import RunView


async def stand_in_variables(view: RunView, settings: Mapping[str, str]) -> dict[str, str]:
    """Return a variable for each typed secret that lacks one: a program does not start without its password.

    The run may come from anybody, so it can set only a variable that has a secret's name.
    """
    names = {
        name
        for each in await runs_within(view)
        for step in await each.steps()
        if (operation := operation_of(step.decision))
        for holder in operation.holders
        for name in secret_names(holder.value or "")
    }
    missing = names - settings.keys() - secrets_in(settings).keys()
    return {name: stand_in_for(name) for name in missing if kind_of(name) or is_ambiguous(name)}


@dataclass(frozen=True)
class PreparedReplay:
    view: RunView
    plan: ReplayPlan
    calls: list[RecordedCall]
    expected: Expected
    live_from: int | None
    """The step from which a fork goes its own way."""

    @classmethod
    async def of(cls, view: RunView, plan: ReplayPlan, *, is_offline: bool) -> Self:
        calls = await load_calls(view, plan)
        live_from = calls[-1].step if plan.fork_turn else plan.until
        views = await runs_within(view)
        runs = [(await each.steps())[: live_from and live_from - 1] for each in views]
        last_pages = [
            await asyncio.to_thread(stable_signature_of, await each.snapshot(steps[-1].after))
            for each, steps in zip(views, runs, strict=True)
            if is_offline and not plan.goes_live and steps and steps[-1].after
        ]
        expected = Expected(
            runs=tuple(map(actions_in, runs)),
            goes_live=plan.goes_live,
            keep_going=plan.keep_going,
            is_offline=is_offline,
            last_pages=tuple(last_pages),
        )
        return cls(view, plan, calls, expected, live_from)

    async def secrets(self, settings: Mapping[str, str], ask: Callable[[str], str | None]) -> dict[str, str]:
        """Return those that the replies need. One that the environment and the keyring lack is asked for."""
        given = secrets_in(settings)
        for name in secrets_to_give(self.calls):
            known = await Secrets(given).fill_known(placeholder(name))
            if not (value := ask(name) if known == placeholder(name) else known):
                raise RunError(f"A recorded reply holds the secret {name}, so set {variable_of(name)}")
            given[name] = value
        return given

    def verdict(self, replayer: Replayer, status: int | None, runs: int) -> ReplayVerdict:
        """Return what the replies and the ending show. The workbench adds what the actions do."""
        divergence, recorded, last = replayer.divergence, self.view.run, max(len(self.view), 1)
        if divergence is None and (step := replayer.unused_from):
            divergence = ReplayDivergence(
                step=step, why="the program ended with its reply unused", is_by_ending=True
            )
        elif divergence is None and not self.plan.goes_live:
            if None not in (status, recorded.exit_status) and status != recorded.exit_status:
                why = f"the exit status is {status}, and was {recorded.exit_status}"
                divergence = ReplayDivergence(step=last, why=why, is_by_ending=True)
            elif runs != len(self.expected.runs):
                why = f"{runs} of its agents or tests ran, and {len(self.expected.runs)} were recorded"
                divergence = ReplayDivergence(step=last, why=why, is_by_ending=True)
        return ReplayVerdict(
            divergence=divergence, live_from=self.live_from, differing_prompts=replayer.differing_prompts
        )
