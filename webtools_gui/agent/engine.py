"""The one loop: observe, decide, pause point, persist, execute, record."""

from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from webtools_gui.agent.breakpoints import BreakContext, BreakOn, Breakpoints, subject_of
from webtools_gui.agent.events import Listener, Noticed, Status, StatusChanged, notify
from webtools_gui.agent.executors import Executor, already_done, by_session
from webtools_gui.agent.goal_secrets import hide_secrets
from webtools_gui.agent.pending import PendingDecision, recheck
from webtools_gui.agent.sites import store_site
from webtools_gui.agent.step_runner import StepRunner, step_runner_for
from webtools_gui.brains.brain import AgentState, Brain, BudgetSpentError, source_of
from webtools_gui.browser.session import BrowserSession
from webtools_gui.browser.site.run_site import SiteRecording
from webtools_gui.matching.actions import action_of
from webtools_gui.matching.elements import LostElementError, carry_decision_over
from webtools_gui.model.decision import Act, Decision, Extract, Follow, Stop
from webtools_gui.model.errors import (
    BrainError,
    FailureKind,
    LeftRecordingError,
    RunError,
    StoreError,
    WebToolsError,
)
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.program import ProgramCall
from webtools_gui.model.run import Outcome, Source, Step, StepStatus, StopReason
from webtools_gui.model.site import RecordedSite
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.records.output import Output
from webtools_gui.runs.journal import AgentResult, Journal
from webtools_gui.turns.replies import said_in

DEFAULT_MAX_STEPS = 50


class _Retry(NamedTuple):
    """What the next decision inherits when the person has asked again."""

    hints: tuple[str, ...]
    first: Decision | None


class Engine:
    """Drives one run. To pause is to return with `pending` set, so no task waits in the background.

    Its commands are awaited one at a time.
    """

    def __init__(
        self,
        journal: Journal,
        sessions: Callable[[], Awaitable[BrowserSession]],
        *,
        breakpoints: Breakpoints | None = None,
        listener: Listener = lambda event: None,
    ) -> None:
        """`sessions` returns the session to use. One that the engine has not seen gets the run's state."""
        self.journal = journal
        self.brain: Brain | None = None
        self.output = Output(journal.run.record_schema)
        self.breakpoints = Breakpoints() if breakpoints is None else breakpoints
        self.pending: PendingDecision | None = None
        self.calls: list[ModelCall] = []
        """The calls that no step holds yet: those of the pending decision, or of one that failed."""
        self.ask_before: dict[tuple[str, ...], str] = {}
        """Actions that pause once with a warning, since they have sent data before."""
        self.given_goal = ""
        """A resumed run's goal with its passwords, which the header holds only as placeholders."""
        self.offline: RecordedSite | None = None
        """The site that answers its sessions."""
        self.pause_requested = False
        """Set it to have `run()` return at its next decision."""
        self.halt_requested = False
        """Set it to have `run()` return before it asks for another."""
        self._sessions = sessions
        self._emit = partial(notify, listener)
        self._runner: StepRunner | None = None
        self._until: int | None = None
        self._retry: _Retry | None = None
        self._paused = ExitStack()
        self._held: set[tuple[BreakOn, str]] = set()

    async def take(
        self,
        decision: Decision,
        source: Source,
        executor: Executor = by_session,
        known: Outcome | None = None,
        program: ProgramCall | None = None,
    ) -> Step | None:
        """Take a decision; all go this way. Return the finished step, or None if that is now `pending`.

        Nothing holds a step of the person's, or one that is `already_done`.
        `known` is what its source already knows of the outcome.
        """
        again, self._retry = None if source is Source.PERSON else self._retry, None
        self.drop()
        runner = await self.open_page()
        decision = await runner.prepare(decision)
        pending = PendingDecision(
            self.next_number, source, decision, runner.snapshot, executor=executor, program=program
        )
        pending = replace(pending, known=known or Outcome())
        if source is Source.PERSON:
            await runner.persist(pending, ())
            return await runner.execute(decision, pending.known, executor)
        if again:
            pending = replace(
                pending, hints=again.hints, proposed=again.first if again.first != decision else None
            )
        self.pending = pending
        if again or (executor is not already_done and self._holds()):
            await self._hold()
            return None
        return await self._execute_pending()

    async def perform(self, decision: Decision, *, happened: bool = False) -> Step:
        """`take` for the person. With `happened`, they have done it in a visible browser."""
        step = await self.take(decision, Source.PERSON, already_done if happened else by_session)
        assert step is not None
        return step

    async def run(self, *, until: int | None = None) -> AgentResult:
        """Go on to the end, to a breakpoint, or until the decision of step `until` is pending.

        With no brain to ask, it carries out what is pending, and `until` holds for what `take` gets later.
        """
        self._until = until
        try:
            if self.pending:
                await self._release()
            while not self.halt_requested and await self._ask_brain():
                pass
        except Exception as error:
            await self.note(error)
            raise
        finally:
            self.halt_requested = False
        return self.journal.result

    async def step(self) -> AgentResult:
        """Carry out the pending decision, if there is one, and pause at the next."""
        return await self.run(until=0)

    async def edit(self, decision: Decision) -> None:
        """Put another decision in the pending one's place. The step keeps both, and the brain is told."""
        pending, runner = self._require_pending(), await self.open_page()
        decision, proposed = await runner.prepare(decision), pending.proposed or pending.decision
        notice = f"The person changed your decision, {proposed.describe()}, to {decision.describe()}."
        edited = replace(
            pending, decision=decision, snapshot=runner.snapshot, proposed=proposed, known=Outcome()
        )
        self.pending = replace(edited.with_notices(notice), warning=self._warning(edited))

    async def propose(self, decision: Decision, instead_of: Step, recorded: Snapshot) -> None:
        """Begin a fork: pause at a decision for the `recorded` page, as an edit of the parent's step."""
        live = (await self.open_page()).snapshot
        source = source_of(self.brain) if self.brain else Source.PERSON
        self.pending = PendingDecision(self.next_number, source, instead_of.decision, live)
        try:
            await self.edit(carry_decision_over(decision, recorded, live))
        except LostElementError as lost:
            self.pending = replace(self.pending, decision=decision, proposed=instead_of.decision)
            self.pending = self.pending.with_lost_element(f"The restored page has no {lost}")
        await self._hold()

    async def skip(self) -> AgentResult:
        """Record the pending decision as skipped, and pause at the next."""
        pending = self._require_pending().with_status(StepStatus.SKIPPED)
        self.pending = pending.with_notices("The person skipped this step, so it did not run.")
        return await self.step()

    async def ask_again(self, hint: str = "") -> None:
        """Have this step decided again, on the page as it is now, and pause at it."""
        earlier = self.pending
        hint = (await self._sessions()).secrets.mask_prose(hint.strip())
        hints = (*(earlier.hints if earlier else ()), *filter(None, [hint]))
        self.drop()
        await self.refresh()
        self._retry = _Retry(hints, (earlier.proposed or earlier.decision) if earlier else None)
        await self._ask_brain()

    @property
    def hints(self) -> tuple[str, ...] | None:
        """What the person said, if they have asked again and no decision has come since."""
        return self._retry.hints if self._retry else None

    def drop(self) -> None:
        """Forget the pending decision. Its tokens stay counted, and its calls go with the next one."""
        self.pending = None
        self._paused.close()

    async def refresh(self, *, user_has_control: bool = False) -> None:
        """Read the page again, after time in which it may have changed."""
        known = self._runner
        runner = await self.open_page()
        # An outside agent holds the indexes of the snapshot that it was last given.
        if runner is known and (user_has_control or self.journal.run.source is not Source.OUTSIDE):
            await runner.observe()

    async def revise(self, decision: Decision | None = None, program: ProgramCall | None = None) -> None:
        assert self._runner is not None
        await self._runner.revise(decision, program)

    async def abandon(self) -> None:
        """After a cancellation, close the step that it cut short, which would else count as a crash."""
        if self._runner:
            await self._runner.abandon()

    async def store_site(self) -> list[Step]:
        """Store the site so far, and return the steps that this changed. The run stands if that fails."""
        try:
            return await store_site(self.journal, self._runner.session, self.offline) if self._runner else []
        except (StoreError, RunError, OSError) as error:
            self._emit(Noticed(f"The site's responses were not kept: {error}"))
            return []

    def adopt(self, session: BrowserSession) -> StepRunner:
        """Go on in a session that already shows the run's page."""
        self._runner = step_runner_for(self.journal, session, self.output, self._emit)
        self._runner.catch_up()
        if isinstance(session.site, SiteRecording) and not self.journal.steps:
            session.site.log.restart_steps()
        return self._runner

    async def open_page(self) -> StepRunner:
        """Make sure of a session that shows the run's page, and of a last step that has an outcome."""
        session, runner = await self._sessions(), self._runner
        if runner is None or runner.session is not session:
            self._emit(StatusChanged(Status.OPENING))
            await hide_secrets(self.journal, session, self.given_goal)
            runner = step_runner_for(self.journal, session, self.output, self._emit)
            await runner.restore()
            self._runner = runner
        await runner.settle()
        return runner

    @property
    def next_number(self) -> int:
        return len(self.journal.steps) + 1

    @property
    def _last_outcome(self) -> Outcome | None:
        return self.journal.steps[-1].outcome if self.journal.steps else None

    def _require_pending(self) -> PendingDecision:
        if self.pending is None:
            raise RunError("No decision is waiting")
        return self.pending

    async def _ask_brain(self) -> bool:
        """Take the brain's next decision, or end the run. True if there may be another at once."""
        journal, brain = self.journal, self.brain
        if journal.unfinished:
            await self.open_page()
        if reason := journal.reason_to_stop():
            return await self._end(reason)
        if brain is None:
            return False
        runner = await self.open_page()
        if not journal.is_stored or journal.run.error or journal.run.stop_reason:
            await journal.save(error=None, stop_reason=None)
        known = [Outcome()]
        state = AgentState(
            goal=journal.run.goal,
            step=self.next_number,
            snapshot=runner.snapshot,
            history=tuple(journal.steps),
            records=list(journal.records),
            last_outcome=self._last_outcome,
            hints=self.hints or (),
            schema=journal.run.record_schema,
            tokens_left=journal.tokens_left,
            report_call=self.count,
            report_outcome=known.append,
            session=runner.session,
        )
        self._emit(StatusChanged(Status.DECIDING))
        try:
            decision = await brain.decide(state)
        except BaseException as error:
            self._retry = None
            if isinstance(error, BudgetSpentError):
                return await self._end(StopReason.MAX_BUDGET_TOKENS)
            raise
        finally:
            runner.catch_up()
        if not isinstance(decision, Extract | Follow | Act | Stop):
            raise BrainError(
                f"A brain must return Extract, Follow, Act or Stop, not {type(decision).__name__}"
            )
        source = source_of(brain)
        if isinstance(decision, Stop) and source.is_scripted:
            return await self._end(StopReason.STOPPED)
        return await self.take(decision, source, known=known[-1]) is not None

    def count(self, call: ModelCall) -> None:
        """Count a model call, which the next step keeps."""
        self.calls.append(call)
        self.journal.amend(usage=self.journal.run.usage + call.usage)
        if call.error:  # Retries can take minutes, which must not look like a hang.
            self._emit(
                Noticed(f"Step {self.next_number}, model call {len(self.calls)}: {self.mask(call.error)}")
            )

    def mask(self, text: str) -> str:
        """Take the run's secrets out of `text`, even when the browser has gone."""
        return self._runner.session.secrets.mask(text) if self._runner else text

    @property
    def may_hold_replies(self) -> bool:
        return self._is_pause_due or any(
            each.enabled and each.on in (BreakOn.REPLY, BreakOn.STEP) for each in self.breakpoints
        )

    @property
    def may_hold(self) -> bool:
        return (
            self._is_pause_due
            or self._retry is not None
            or any(each.enabled and each.on is not BreakOn.REPLY for each in self.breakpoints)
        )

    def would_hold(self, decision: Decision, page: Snapshot) -> bool:
        """The pause point for a step that goes through `take` only if it is held."""
        run = self.journal.run
        moment = BreakContext(
            self.next_number, decision, page, self._last_outcome, run.usage, subject=subject_of(run)
        )
        if self._is_pause_due or self._retry or self.breakpoints.hit(moment, seen := set(self._held)):
            return True
        self._held = seen
        return False

    def holds_reply(self, answer: str) -> bool:
        """The pause point for what a model has said to another program, which has yet to act on it."""
        subject, steps = subject_of(self.journal.run), said_in(ModelCall(answer=answer)).likely_steps
        moment = BreakContext(
            self.next_number, Stop(), Snapshot(), reply=answer, subject=subject, leads_to=steps
        )
        hits = self.breakpoints.hit(moment, set())
        self._held |= {each.key for each in hits if each.on is BreakOn.STEP}
        is_held, self.pause_requested = bool(hits or self._is_pause_due), False
        return is_held

    @property
    def _is_pause_due(self) -> bool:
        return self.pause_requested or (self._until is not None and self.next_number >= self._until)

    def _holds(self) -> bool:
        pending = self._require_pending()
        run, last = self.journal.run, self._last_outcome
        moment = BreakContext(
            pending.number, pending.decision, pending.snapshot, last, run.usage, subject=subject_of(run)
        )
        hits = self.breakpoints.hit(moment, self._held)
        self.pending = replace(pending, hits=hits)
        return bool(hits or self._is_pause_due or self._warning(pending))

    def _warning(self, pending: PendingDecision) -> str | None:
        return self.ask_before.get(action_of(pending.decision, pending.snapshot.url))

    async def _hold(self) -> None:
        pending = self._require_pending()
        self.pending, self.pause_requested = replace(pending, warning=self._warning(pending)), False
        self._paused.enter_context((await self.open_page()).session.paused())
        await self.journal.save()

    async def _release(self) -> None:
        """End a pause, during which the page may have changed."""
        self._paused.close()
        runner, pending = await self.open_page(), self._require_pending()
        self.ask_before.pop(action_of(pending.decision, pending.snapshot.url), None)
        self.pending = await recheck(pending, runner.session, await runner.observe())
        await self._execute_pending()

    async def _execute_pending(self) -> Step:
        pending, runner = self._require_pending(), self._runner
        assert runner is not None
        await runner.persist(pending, self.calls)
        self.pending, self.calls = None, []
        step = await runner.execute(pending.decision, pending.known, pending.executor)
        if (
            step.outcome
            and step.outcome.error_kind is FailureKind.LIMIT
            and step.source is not Source.OUTSIDE
        ):
            raise RunError(f"The session can do no more. {step.outcome.error}")
        if (site := runner.session.site) and site.left_with and step.source is not Source.SEQUENCE:
            request, site.left_with = self.mask(site.left_with), None
            raise LeftRecordingError(step.number, request)
        return step

    async def _end(self, reason: StopReason) -> bool:
        await self.journal.save(stop_reason=reason, error=None)
        return False

    async def note(self, error: Exception) -> None:
        """Keep what interrupted the run, with the tokens spent so far."""
        if self.journal.is_stored and self._runner:
            cause = str(error) if isinstance(error, WebToolsError) else f"{type(error).__name__}: {error}"
            with suppress(StoreError, RunError):  # The first failure is the one to report.
                await self.journal.save(error=self.mask(cause))
