"""The runs of one command: a single one, or one for each of its agents and tests under a parent."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Iterable
from contextvars import ContextVar

from webtools_gui.capture.attribution import Attribution, Caller, RunOwner
from webtools_gui.capture.recording.requests import BeginProgram, Keeping, MoveRun, Summary
from webtools_gui.capture.reporting.hook_state import HookState
from webtools_gui.capture.reporting.reporter import Reporter
from webtools_gui.link.client import Link
from webtools_gui.link.requests import End
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.prompting.model_reply import ReplyDecision
from webtools_gui.model.replay import ReplayVerdict
from webtools_gui.model.verdict import Verdict

CALLER: ContextVar[Caller] = ContextVar("caller", default=())
"""Who has made the model call that is being served."""

_NOTHING_SEEN = "A browser ran, but WebTools saw no action in it. If there were any, they are missing here."
_GUESSED = "Several agents made model calls that WebTools could not tell apart, so some may be another's."


class ProgramRuns:
    """The first agent or test has the command's id. If a second comes, the id passes to their parent."""

    def __init__(
        self,
        link: Link,
        beginning: BeginProgram,
        state: HookState,
        take_output: Callable[[], str],
        tell: Callable[[str], None],
        *,
        is_one: bool,
    ) -> None:
        """With `is_one`, all agents and tests share a run."""
        self.broken: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        """Why the program may not go on: the user has stopped it, or its window has gone."""
        self.id = ""
        self.ran_browser = False
        """One of the program's processes was a browser, whether or not we reached it."""
        self._link = link
        self._beginning = beginning
        self._state = state
        self._take_output = take_output
        self._tell = tell
        self._is_one = is_one
        self._attribution = Attribution()
        self._secrets: dict[tuple[str, str], None] = {}
        self._first = self._new_reporter()
        self._first_owner: RunOwner | None = None
        self._reporters: dict[RunOwner, Reporter] = {}
        self._members = [self._first]
        self._names: dict[Reporter, str] = {}
        self._verdicts: dict[Reporter, Verdict] = {}
        """Of the tests that have ended."""
        self._endings: dict[Reporter, asyncio.Future[Summary]] = {}
        self._all_links: list[Link] = []

    @property
    def actions(self) -> int:
        return sum(each.actions for each in self._members)

    @property
    def browsers(self) -> int:
        return sum(each.browsers for each in {self._first, *self._reporters.values()})

    @property
    def inputs(self) -> int:
        return sum(each.inputs for each in self._members)

    @property
    def tabs(self) -> set[str]:
        """Those in which it has acted."""
        return {tab for each in self._members for tab in each.tabs}

    async def begin(self) -> None:
        self.id = await self._first.begin(self._link, self._beginning)

    def reporter_for(self, context: Hashable, caller: Caller, *, acts: bool = True) -> Reporter:
        """Return the run that a call in this context belongs to. It begins with its first action."""
        if self._is_one:
            return self._first
        return self._reporter_of(self._attribution.owner_of(context, caller, acts=acts))

    def context_closed(self, context: Hashable) -> None:
        self._attribution.close(context)

    def watch(self, browser: str) -> None:
        """Connect ahead of the first action, while there is no doubt whose browser it is."""
        if len(self._members) == 1:
            self._first.watch(f"{browser}/{self._first.key}")

    def begin_test(self, process: Caller, name: str) -> None:
        if not self._is_one:
            self._attribution.begin_test(process, name)

    async def end_test(self, process: Caller, verdict: Verdict) -> None:
        owner = self._attribution.end_test(process)
        if not (reporter := owner and self._reporters.get(owner)) or reporter not in self._members:
            return
        self._verdicts[reporter] = verdict
        await reporter.finish()
        if len(self._members) > 1:
            self._end_member(reporter)

    def give_secrets(self, named: Iterable[tuple[str, str]]) -> None:
        """One run's secret may be in another's prompt, or in the output that they share."""
        new = [each for each in named if each not in self._secrets]
        self._secrets |= dict.fromkeys(new)
        for reporter in {self._first, *self._reporters.values()} - self._endings.keys():
            reporter.logins.give_secrets(new)

    def stop(self, reason: Exception) -> None:
        """End the program."""
        if not self.broken.done():
            self.broken.set_result(reason)

    def notice(self, notice: str) -> None:
        """Add it to the step that is under way."""
        max(self._at_work or self._members, key=lambda each: each.acted_at).notice(notice)

    async def finish(self, browser: str = "") -> None:
        """Have the pages read for the last time, in the runs that have acted in this browser."""
        users = (each for each in self._at_work if any(url.startswith(browser) for url in each.acted_in))
        await asyncio.gather(*(each.finish() for each in users))

    def release(self) -> None:
        for each in self._at_work:
            each.release()

    @property
    def holds_replies(self) -> bool:
        reporter = self._reporter_of_call()
        return (reporter if reporter in self._members else self._first).holds_replies

    def call_began(self) -> None:
        self._reporter_of_call().call_began()

    def keep(self, call: Awaitable[ModelCall], began: float, has_ended: asyncio.Event) -> None:
        self._reporter_of_call().keep(call, began, has_ended)

    async def hold_reply(self, call: ModelCall, *, pauses: bool) -> ReplyDecision:
        self._start(reporter := self._reporter_of_call())
        return await reporter.hold_reply(call, pauses=pauses)

    def replay_ended(self) -> None:
        self._state.set_replaying(False)

    def warn(self, warning: str) -> None:
        self._reporter_of_call().warn(warning)

    async def end(
        self,
        status: int | None,
        error: str | None,
        keeping: Keeping,
        judge: Callable[[int], ReplayVerdict | None],
    ) -> Summary:
        """`judge` gives a replay's verdict, from the number of its runs."""
        for reporter in list(self._reporters.values()):
            if reporter.has_calls:
                self._start(reporter)
        warnings = (_NOTHING_SEEN,) if (self.browsers or self.ran_browser) and not self.actions else ()
        replay = judge(len(self._members))
        if len(self._members) == 1:
            own = self._header_of(self._first) | {"replay": replay}
            summary = await self._first.end(status, error, own, keeping, warnings)
            await self._link.send(End(error=error))
            return summary
        for reporter in self._at_work:
            self._end_member(reporter, error)
        summaries = await asyncio.gather(*(self._endings[each] for each in self._members))
        for each in summaries:
            replay = replay and replay.with_divergence(each.replay.divergence if each.replay else None)
        members = [self._id_of(each) for each in self._members]
        header = self._beginning.header | {"id": self.id, "members": members}
        # If the store has failed, the first run may still lie there under the parent's id.
        store = self._beginning.store if summaries[0].is_stored else "memory:"
        parent = self._new_reporter(self._take_output)
        beginning = self._beginning.model_copy(
            update={"header": header, "store": store, "pause": False, "expected": None}
        )
        try:
            await parent.begin(link := await self._another_link(), beginning)
            summary = await parent.end(status, error, {"replay": replay}, keeping, warnings)
            await link.send(End(error=error))
        finally:
            parent.close()
        said = dict.fromkeys(warning for each in (*summaries, summary) for warning in each.warnings)
        return summary.model_copy(
            update={
                "steps": sum(each.steps for each in summaries),
                "warnings": tuple(said),
                "members": len(members),
            }
        )

    async def close(self) -> None:
        for each in self._endings.values():
            each.cancel()
        for reporter in {self._first, *self._reporters.values()}:
            reporter.close()
        await asyncio.gather(*self._endings.values(), return_exceptions=True)
        await asyncio.gather(*(link.close() for link in self._all_links))

    @property
    def _at_work(self) -> list[Reporter]:
        return [each for each in self._members if each not in self._endings]

    def _new_reporter(self, take_output: Callable[[], str] | None = None) -> Reporter:
        """Runs that work at once share one output, which therefore goes to their parent."""

        def take_own() -> str:
            return self._take_output() if self._at_work == [reporter] else ""

        reporter = Reporter(self._state, take_output or take_own, self._tell, self.broken, self._start)
        reporter.logins.give_secrets(self._secrets)
        return reporter

    def _reporter_of(self, owner: RunOwner) -> Reporter:
        if owner not in self._reporters:
            is_free = self._first_owner is None and (owner.test or owner is self._attribution.first)
            self._reporters[owner] = reporter = self._first if is_free else self._new_reporter()
            self._first_owner = owner if is_free else self._first_owner
            self._names[reporter] = owner.test
        return self._reporters[owner]

    def _reporter_of_call(self) -> Reporter:
        if self._is_one:
            return self._first
        owner, is_certain = self._attribution.owner_of_call(CALLER.get())
        reporter = self._reporter_of(owner)
        if not is_certain:
            reporter.lacks.add(_GUESSED)
        return reporter

    def _start(self, reporter: Reporter) -> None:
        if reporter in self._members or reporter not in self._reporters.values():
            return
        self._members.append(reporter)
        header = self._beginning.header | self._header_of(reporter) | {"id": self._id_of(reporter)}
        pauses = self._beginning.pause and not self._first.actions
        reporter.begin_soon(
            self._another_link, self._beginning.model_copy(update={"header": header, "pause": pauses})
        )
        if self._first in self._verdicts and self._first not in self._endings:
            self._end_member(self._first)

    async def _another_link(self) -> Link:
        self._all_links.append(link := await self._link.another())
        return link

    def _id_of(self, member: Reporter) -> str:
        return f"{self.id}/{self._members.index(member) + 1}"

    def _header_of(self, reporter: Reporter) -> dict[str, object]:
        name, verdict = self._names.get(reporter, ""), self._verdicts.get(reporter)
        if len(self._members) == 1:
            return {"name": "" if self._beginning.is_titled else name, "verdict": verdict}
        name = name or f"Agent {self._members.index(reporter) + 1}"
        return {"name": name, "verdict": verdict, "member_of": self.id}

    def _end_member(self, reporter: Reporter, error: str | None = None) -> None:
        """`error` is the program's, which says something only of a test that it has cut short."""

        async def end() -> Summary:
            is_cut_short = self._names.get(reporter) and reporter not in self._verdicts
            own_error = (error or "The test did not end") if is_cut_short else None
            summary = await reporter.end(None, own_error, self._header_of(reporter))
            self.give_secrets(summary.secrets)
            if reporter is self._first:
                is_moved = await reporter.link.send(MoveRun(run_id=self._id_of(reporter)))
                summary = summary.model_copy(update={"is_stored": is_moved})
            reporter.close()
            await reporter.link.send(End(error=own_error))
            if reporter is not self._first:
                await reporter.link.close()
            return summary

        self._endings[reporter] = asyncio.ensure_future(end())
