"""The second half of the loop, where a decision meets the page: persist, execute, record."""

import asyncio
import time
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from webtools_gui.agent.events import Listener, Noticed, PageObserved, Status, StatusChanged, StepSaved
from webtools_gui.agent.executors import Executor, by_session
from webtools_gui.agent.pending import PendingDecision
from webtools_gui.agent.sites import count_actions, inherit_site
from webtools_gui.brains.locating import LOCATE_TIMEOUT_MS, locate
from webtools_gui.browser.session import BrowserSession
from webtools_gui.matching.pages import signature_of
from webtools_gui.model.activity import Activity
from webtools_gui.model.browser_state import BrowserState
from webtools_gui.model.decision import Act, Decision, Extract
from webtools_gui.model.doings import can_run_twice, operation_of
from webtools_gui.model.errors import Failure, FailureKind, RunError
from webtools_gui.model.model_call import ModelCall, Usage
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.program import ProgramCall
from webtools_gui.model.run import Outcome, PageRef, Source, Step, StepStatus, now
from webtools_gui.model.snapshot import Effect, Snapshot
from webtools_gui.records.extraction import run_extract
from webtools_gui.records.output import Output
from webtools_gui.redaction.masker import Masker
from webtools_gui.runs.journal import Journal
from webtools_gui.runs.loops import notice_loop
from webtools_gui.runs.prompt_images import PromptImages
from webtools_gui.runs.scrubbing import mask_page, scrub
from webtools_gui.runs.view import RunView
from webtools_gui.stores.blobs import Blobs, load_value

IN_DOUBT = (
    "This step was interrupted, so its outcome is unknown and it is in doubt: it may already have reached "
    "the server. It was not repeated. Check whether it took effect before you do it again."
)

_NO_TARGET = (
    "The page did not answer in time when its element was to be described, so this step has only an index. "
    "A replay uses that index, and an export needs a target for it."
)


class FinishedStep(NamedTuple):
    """A step that another program has taken, with all that was read around it."""

    decision: Decision
    before: Snapshot
    after: Snapshot
    outcome: Outcome
    activity: Activity
    call: ProgramCall
    masker: Masker | None = None
    """What its pages were masked by, at the least."""
    was_typed: bool = False
    started_at: datetime | None = None


class StepRunner:
    """Takes the steps of one run in one session."""

    def __init__(self, journal: Journal, session: BrowserSession, output: Output, emit: Listener) -> None:
        self.session = session
        self.snapshot = Snapshot()
        """The page to which indexes refer."""
        self._journal = journal
        self._output = output
        self._emit = emit
        self._latest: Snapshot | None = None
        self._masker = session.secrets.masker
        """What the stored steps are masked by."""
        self._images = PromptImages()
        self._packed: tuple[Snapshot, PageRef] | None = None
        self._unsaved: tuple[Step, Blobs] | None = None
        """A finished step that the store has not taken yet. Its outcome is known, so it is not in doubt."""

    async def observe(self) -> Snapshot:
        return self.show(await self.session.observe())

    def show(self, snapshot: Snapshot) -> Snapshot:
        self.snapshot, self._latest = snapshot, self.session.snapshot
        self._images.note_page(snapshot)
        self._emit(PageObserved(snapshot))
        return snapshot

    def catch_up(self) -> None:
        """Follow the session, if a brain or a recipe has read the page again."""
        if self.session.snapshot is not self._latest:
            self.show(self.session.snapshot)

    async def restore(self) -> None:
        """Put a blank session where the run is, and say so if the page is not as it was."""
        run, steps = self._journal.run, self._journal.steps
        await self.session.emulate(run.emulation, run.viewport)
        await self.session.add_access(run.access)
        await inherit_site(self.session, RunView(self._journal.store, run), self._journal)
        if digest := self._last_state():
            state = await load_value(self._journal.store, run.id, digest, BrowserState)
            snapshot = await self.session.restore_state(state)
        elif run.start_url:
            snapshot = await self.session.start(run.start_url)
        else:
            snapshot = await self.session.observe()
        recorded = (steps[-1].after or steps[-1].before) if steps else None
        if snapshot.error and snapshot.status_code is None and (recorded is None or recorded.status_code):
            raise RunError(f"The run's page cannot be opened: {snapshot.error}")
        if steps:
            self.session.take_activity()
            if recorded and recorded.signature != await asyncio.to_thread(signature_of, snapshot):
                notice = "The restored page differs from the recorded one."
                self.show(snapshot.model_copy(update={"notices": (*snapshot.notices, notice)}))
                self._emit(Noticed(notice))
                return
        self.show(snapshot)

    async def prepare(self, decision: Decision) -> Decision:
        """Give a decision its targets, and take its passwords out."""
        if not isinstance(decision, Act):
            return decision
        return decision.model_copy(update={"operation": await self.session.prepare(decision.operation)})

    async def persist(self, pending: PendingDecision, calls: Sequence[ModelCall]) -> None:
        """Store a decision as the run's unfinished step."""
        self._emit(StatusChanged(Status.EXECUTING))
        secrets, blobs = self.session.secrets, Blobs()
        self._journal.amend(goal=secrets.mask(self._journal.run.goal))
        # A password that this step is to type leaves the store first, since the step may be the last.
        page, masked = pending.snapshot, tuple[Step, ...]()
        if secrets.masker is not self._masker:
            is_shown, masked = page is self.snapshot, await self._mask_anew()
            page = self.snapshot if is_shown else await asyncio.to_thread(mask_page, page, self._masker)
        if calls:
            self._images.note_page(page)
            calls = await asyncio.to_thread(
                self._images.masked, calls, are_painted=pending.source is not Source.OUTSIDE
            )
        step = Step(
            number=pending.number,
            source=pending.source,
            decision=secrets.mask_value(pending.decision),
            proposed=pending.proposed and secrets.mask_value(pending.proposed),
            hints=secrets.mask_value(pending.hints),
            before=await self._pack(page, blobs),
            usage=sum((call.usage for call in calls), Usage()),
            calls=tuple(blobs.add_value(secrets.mask_value(call)) for call in calls),
            pieces=blobs.keep_pieces(self._journal.steps[: pending.number - 1]),
            program=pending.program and blobs.add_value(secrets.mask_value(pending.program)),
        )
        await self._write(step, blobs, masked)

    async def record(self, done: FinishedStep, calls: Sequence[ModelCall], *, replaces_last: bool) -> None:
        """Store a step that is over, in one write. The last may be replaced, as it lasts until the next."""
        secrets, blobs, steps = self.session.secrets, Blobs(), self._journal.steps
        masked, masker = await self._mask_anew(), self._masker
        before, after = done.before, done.after
        if masker and masker is not done.masker:
            before, after = await asyncio.to_thread(
                lambda: [mask_page(each, masker) for each in (before, after)]
            )
        self._images.note_page(before)
        if replaces_last:
            step = steps[-1]
        else:
            calls = await asyncio.to_thread(self._images.masked, calls, are_painted=False) if calls else ()
            digests = await asyncio.to_thread(
                lambda: [blobs.add_value(masker.mask_value(each)) for each in calls]
            )
            step = Step(
                number=len(steps) + 1,
                source=Source.OUTSIDE,
                decision=done.decision,
                started_at=done.started_at or now(),
                before=await self._pack(before, blobs),
                usage=sum((call.usage for call in calls), Usage()),
                calls=tuple(digests),
                pieces=blobs.keep_pieces(steps),
            )
        activity = secrets.mask_value(done.activity)
        changes = {
            "decision": secrets.mask_value(done.decision),
            "after": await self._pack(after, blobs),
            "outcome": secrets.mask_value(done.outcome),
            "activity": blobs.add_value(activity) if activity.console or activity.requests else None,
            "program": blobs.add_value(secrets.mask_value(done.call)),
        }
        step = step.model_copy(update=changes)
        await (self._journal.replace if replaces_last else self._journal.write)(step, blobs)
        self.show(after)
        self._images.note_typing(before, step.decision)
        masked += await self._mask_anew()
        self._emit(StepSaved(self._journal.run, self._journal.steps[-1], masked))

    async def revise(self, decision: Decision | None = None, program: ProgramCall | None = None) -> None:
        """Add to the last step what is learnt only after it began, such as the rest of a typed word."""
        step, blobs, secrets = self._journal.steps[-1], Blobs(), self.session.secrets
        changes = {
            "decision": secrets.mask_value(decision) or step.decision,
            "program": blobs.add_value(secrets.mask_value(program)) if program else step.program,
        }
        await self._journal.replace(step.model_copy(update=changes), blobs)
        masked = await self._mask_anew()
        self._emit(StepSaved(self._journal.run, self._journal.steps[-1], masked))

    async def execute(self, decision: Decision, known: Outcome, executor: Executor = by_session) -> Step:
        """Have the unfinished step carried out, and record its outcome."""
        if not known.ok:
            return await self._record(known)
        started = time.perf_counter()
        if site := self.session.site:
            site.step, site.left_with = count_actions(self._journal.run, self._journal.steps), None
        operation = operation_of(decision, self.snapshot.url)
        if operation:
            before = self.snapshot
            page = self.show(await executor(self.session, operation))
            self._images.note_typing(before, self._journal.steps[-1].decision)
            outcome = Outcome(notices=page.notices, effects=page.effects)
            if page.failure:
                outcome = outcome.with_failure(page.failure)
                if Effect.SENT_DATA in page.effects:
                    outcome = outcome.with_notices("Data was sent all the same, so it may have taken effect.")
            elif self._lacks_target(operation):
                outcome = outcome.with_notices(_NO_TARGET)
        elif isinstance(decision, Extract):
            outcome = await run_extract(decision, self.session, self.snapshot, self._output.schema)
            self.catch_up()
            await self._output.write(self._journal.run, len(self._journal.steps), outcome.records)
        else:
            outcome = Outcome()
        additions = {
            "notices": (*known.notices, *outcome.notices),
            "healed": known.healed,
            "duration_ms": known.duration_ms + (time.perf_counter() - started) * 1000,
        }
        return await self._record(outcome.model_copy(update=additions), moved=operation is not None)

    async def settle(self) -> None:
        """Finish a step that was cut short: run it again if that is safe, and else leave it in doubt."""
        if (step := self._journal.unfinished) is None:
            return
        if self._unsaved:
            await self._write(*self._unsaved)
            return
        decision, known = step.decision, Outcome()
        if not can_run_twice(decision):
            self._emit(Noticed(f"Step {step.number}, {decision.describe()}: {IN_DOUBT}"))
            await self._record(Outcome().with_failure(Failure(IN_DOUBT), StepStatus.IN_DOUBT))
            return
        if isinstance(decision, Act):
            operation, known = await locate(
                decision.operation.by_target(), self.session, LOCATE_TIMEOUT_MS / 1000
            )
            decision = Act(operation=operation)
        await self.execute(decision, known)

    async def abandon(self) -> None:
        """Finish a step that the person cancelled."""
        if (step := self._journal.unfinished) is None:
            return
        if self._unsaved:
            await self._write(*self._unsaved)
            return
        operation = operation_of(step.decision)
        if can_run_twice(step.decision) or (operation and operation.type is OperationType.NAVIGATE):
            await self._record(Outcome().with_failure(Failure("Cancelled", FailureKind.CANCELLED)))
        else:
            failure = Failure("Cancelled, but it may already have reached the server", FailureKind.CANCELLED)
            await self._record(Outcome().with_failure(failure, StepStatus.IN_DOUBT))

    async def _record(self, outcome: Outcome, *, moved: bool = False) -> Step:
        step, blobs, secrets = self._journal.steps[-1], Blobs(), self.session.secrets
        if not moved and (self.snapshot.error or self.snapshot.effects):  # Those were of an earlier step.
            self.show(self.snapshot.with_result())
        activity = self.session.take_activity()
        if used := self.session.access_used:
            self._journal.amend(access=self._journal.run.access | used)
        state = self._last_state()
        if moved or (state is None and outcome.ok):
            state = await self._capture_state(blobs)
        changes = {
            "after": await self._pack(self.snapshot, blobs),
            "outcome": secrets.mask_value(outcome),
            "activity": blobs.add_value(activity) if activity.console or activity.requests else None,
            "state": state,
        }
        step = step.model_copy(update=changes)
        if step.outcome and (loop := notice_loop(self._journal.steps, step)):
            step = step.model_copy(update={"outcome": step.outcome.with_notices(*loop)})
        self._unsaved = step, blobs
        await self._write(step, blobs)
        return self._journal.steps[-1]

    async def _write(self, step: Step, blobs: Blobs, masked: tuple[Step, ...] = ()) -> None:
        packed, self._packed = self._packed, None  # Its blobs are in the store only if this write succeeds.
        await self._journal.write(step, blobs)
        self._packed, self._unsaved = packed, None
        masked += await self._mask_anew()
        self._emit(StepSaved(self._journal.run, self._journal.steps[-1], masked))

    async def _mask_anew(self) -> tuple[Step, ...]:
        """Take the secrets that were learnt since out of the run, and return the steps that this changed."""
        if (masker := self.session.secrets.masker) is self._masker:
            return ()
        masked = await scrub(self._journal, self.session.secrets, self._images)
        self._masker, self._packed = masker, None
        await asyncio.to_thread(self._images.mask_pages, lambda page: mask_page(page, masker))
        self.snapshot = await asyncio.to_thread(mask_page, self.snapshot, masker)
        return masked

    async def _pack(self, snapshot: Snapshot, blobs: Blobs) -> PageRef:
        """Store a page's blobs, and return its reference.

        A step's `before` is mostly the last one's `after`, which is not worked out again.
        """
        if self._packed is None or self._packed[0] != snapshot:
            self._packed = snapshot, await asyncio.to_thread(blobs.add_page, snapshot)
        return self._packed[1]

    def _lacks_target(self, operation: BrowserOperation) -> bool:
        return any(each.element_index is not None and not each.target for each in operation.holders)

    async def _capture_state(self, blobs: Blobs) -> str | None:
        return blobs.add_value(await self.session.capture_state())

    def _last_state(self) -> str | None:
        return next((step.state for step in reversed(self._journal.steps) if step.state), None)


class _WatchingStepRunner(StepRunner):
    """Records the steps of a page that another program drives, so it neither saves nor restores its state."""

    async def restore(self) -> None:
        self.show(self.session.snapshot)

    def _lacks_target(self, operation: BrowserOperation) -> bool:
        return False

    async def _capture_state(self, blobs: Blobs) -> str | None:
        return self._last_state()


def step_runner_for(journal: Journal, session: BrowserSession, output: Output, emit: Listener) -> StepRunner:
    return (_WatchingStepRunner if session.is_watching else StepRunner)(journal, session, output, emit)
