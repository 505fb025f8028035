"""Playing a run again on its recorded site, with no model, and saying whether it went the same way."""

import asyncio
import time
from collections.abc import Sequence
from typing import Self

from webtools_gui.brains.sequence import failed_or_in_doubt
from webtools_gui.browser.session import BrowserSession
from webtools_gui.exchange.sequences import numbered_entries, sequence_of, sequence_step_of
from webtools_gui.matching.pages import stable_signature_of
from webtools_gui.model.errors import FailureKind, RunError
from webtools_gui.model.replay import ReplayDivergence, ReplayVerdict
from webtools_gui.model.run import Outcome, Step, StepStatus
from webtools_gui.model.sequence import Origin
from webtools_gui.model.site import RecordedSite
from webtools_gui.runs.site import StoredSite
from webtools_gui.runs.view import RunView
from webtools_gui.sequencer.replay import Replay
from webtools_gui.workbench import Workbench


class OfflineReplay:
    """Unlike a run's sequence, it repeats the steps that failed too: they are what is to happen again."""

    def __init__(
        self, bench: Workbench, view: RunView, steps: Sequence[Step], site: RecordedSite, wait_ms: int
    ) -> None:
        self._bench, self._view, self._site = bench, view, site
        self._wait_ms = wait_ms
        self._pages: dict[int, str] = {}
        """The stable signature of the page before each position, and of the last."""
        self._is_as_recorded, self._has_seen_end = True, False
        taken = [step for step in steps if step.outcome and step.outcome.status is not StepStatus.SKIPPED]
        entries = [each for each in numbered_entries(view.run, steps) if each[0] == 0]
        entries += [(step.number, entry) for step in taken if (entry := sequence_step_of(step))]
        self._recorded = {at: steps[number - 1] for at, (number, _) in enumerate(entries) if number}
        """By position. The opening of the first page was no step."""
        numbered = tuple(entry.model_copy(update={"origin": Origin(number)}) for number, entry in entries)
        self.replay = Replay(
            bench,
            sequence_of(view.run, ()).model_copy(update={"steps": numbered}),
            wait_ms=wait_ms,
            may_fail={0, *(at for at, step in self._recorded.items() if failed_or_in_doubt(step))},
        )

    @classmethod
    async def of(cls, bench: Workbench, view: RunView, wait_ms: int) -> Self:
        if view.run.command or view.run.member_of:
            raise RunError("This is a program's run. Use: webtools debug --replay RUN --offline -- COMMAND")
        site = await bench.offline_site_of(view) or await (await StoredSite.require(view)).held()
        return cls(bench, view, await view.steps(), site, wait_ms)

    async def start(self) -> None:
        pages = {at: step.before for at, step in self._recorded.items()}
        pages |= {len(self.replay.positions): step.after for step in [*self._recorded.values()][-1:]}
        for at, page in pages.items():
            if page:
                self._pages[at] = await asyncio.to_thread(
                    stable_signature_of, await self._view.snapshot(page)
                )
        self.replay.brain.before_step = self._wait_for_page
        await self.replay.start(self._site, keeps_steps=self._view.run.offline is None)
        await self._bench.amend_run(parent_id=self._view.run.id)

    async def judge(self) -> ReplayVerdict | None:
        """Give the ended replay its verdict. One that was stopped before it diverged has none."""
        played, divergence = self.replay.played, None
        for at, then in self._recorded.items():
            if at in played and (why := _difference(then, played[at])):
                divergence = divergence or ReplayDivergence(step=then.number, why=why)
        if divergence is None:
            if self.replay.position is not None or not self._has_seen_end:
                return None
            if not self._is_as_recorded:
                last = self._recorded[max(self._recorded)].number
                divergence = ReplayDivergence(step=last, why="it ends on a page that says something else")
        verdict = ReplayVerdict(divergence=divergence)
        if self._bench.view is self.replay.view:
            await self._bench.amend_run(replay=verdict)
        return verdict

    async def _wait_for_page(self, position: int, session: BrowserSession) -> None:
        """The recorded page had a model's time to load. One that stays different is waited for once."""
        self._has_seen_end = position == len(self.replay.positions) and position in self._pages
        if position not in self._pages:
            return
        deadline = time.monotonic() + (self._wait_ms / 1000 if self._is_as_recorded else 0)
        while True:
            signature = await asyncio.to_thread(stable_signature_of, session.snapshot)
            self._is_as_recorded = signature == self._pages[position]
            if self._is_as_recorded or (left := deadline - time.monotonic()) <= 0:
                return
            await session.wait_for_change(min(left, 1.0))
            await session.observe()


def _difference(then: Step, now: Step) -> str | None:
    recorded, outcome = then.outcome or Outcome(), now.outcome or Outcome()
    if recorded.status is StepStatus.IN_DOUBT or recorded.error_kind is FailureKind.CANCELLED:
        return None
    if outcome.healed:
        return "its element is not as it was"
    if failed_or_in_doubt(now) and not failed_or_in_doubt(then):
        return f"it worked then, and now: {outcome.error}"
    if failed_or_in_doubt(then) and not failed_or_in_doubt(now):
        return f"it works now, and then: {recorded.error}"
    return None
