"""What `webtools debug` asks of its workbench. None waits for another: the recorder keeps their order."""

import asyncio
from pathlib import Path
from typing import Any, ClassVar, Generic

from pydantic import Field

from webtools_gui.capture.events import ActionBegan, ActionEnded
from webtools_gui.capture.messages import Backlog, HoldState, InterceptResponse
from webtools_gui.capture.recording.recorder import ProgramRecorder
from webtools_gui.capture.recording.replay_check import Expected
from webtools_gui.exchange.recording_file import save_recording
from webtools_gui.link.agent_session import AgentSession
from webtools_gui.link.requests import R, Request
from webtools_gui.link.wire import MAX_CALL_BYTES
from webtools_gui.model.base import Value
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.prompting.model_reply import ReplyDecision
from webtools_gui.model.replay import ReplayVerdict
from webtools_gui.model.site import Site
from webtools_gui.redaction.secrets import Secrets
from webtools_gui.runs.site import INDEX, pack_site
from webtools_gui.stores.blobs import Blobs


class _ProgramRequest(Request[R], Generic[R]):
    is_serialised: ClassVar[bool] = False
    max_bytes: ClassVar[int] = MAX_CALL_BYTES


def _recorder(session: AgentSession) -> ProgramRecorder:
    assert isinstance(session.program_recorder, ProgramRecorder)
    return session.program_recorder


class BeginProgram(_ProgramRequest[str]):
    """Begin the run, and return its id."""

    goal: str
    store: str | None
    header: dict[str, Any]
    pause: bool
    is_titled: bool = False
    """The user has chosen the goal."""
    expected: Expected | None = None
    """Set for a replay."""

    async def on(self, session: AgentSession) -> str:
        session.program_recorder = recorder = ProgramRecorder(
            session.bench, self.expected, is_titled=self.is_titled
        )
        session.external_agent = await recorder.begin(self.goal, self.store, **self.header)
        if self.pause:
            session.bench.pause()
        return session.external_agent.run.id


class WatchBrowser(_ProgramRequest[None]):
    browser: str

    async def on(self, session: AgentSession) -> None:
        _recorder(session).browsers.watch(self.browser)


class Report(_ProgramRequest[InterceptResponse]):
    """Return what becomes of the last action that has begun. Any report ends the wait for the step before."""

    updates: tuple[ActionBegan | ActionEnded, ...]
    backlog: Backlog

    async def on(self, session: AgentSession) -> InterceptResponse:
        return await _recorder(session).report(self.updates, self.backlog)


class AddCall(_ProgramRequest[None]):
    number: int
    call: ModelCall

    async def on(self, session: AgentSession) -> None:
        _recorder(session).add_call(self.number, self.call)


class HoldReply(_ProgramRequest[ReplyDecision]):
    call: ModelCall
    backlog: Backlog
    pauses: bool = False

    async def on(self, session: AgentSession) -> ReplyDecision:
        return await _recorder(session).hold_reply(self.call, self.backlog, pauses=self.pauses)


class Finish(_ProgramRequest[None]):
    releases: bool = False

    async def on(self, session: AgentSession) -> None:
        await _recorder(session).finish(releases=self.releases)


class NextHoldState(_ProgramRequest[HoldState]):
    known: HoldState | None

    async def on(self, session: AgentSession) -> HoldState:
        return await _recorder(session).next_hold_state(self.known)


class Summary(Value):
    steps: int
    warnings: tuple[str, ...]
    members: int = 0
    is_stored: bool = True
    replay: ReplayVerdict | None = None
    secrets: tuple[tuple[str, str], ...] = Field((), repr=False)


class Keeping(Value):
    """What is to be kept beside the steps."""

    site: Path | None = None
    """The folder in which the site waits."""
    packed: tuple[str, ...] = ()
    """An offline run's `site`. Its blobs are in that folder, and are masked already."""
    credentials: tuple[str, ...] = Field((), repr=False)
    recording: Path | None = None
    with_site: bool = False
    """Whether the recording holds the site too."""

    def pack(self, known: Secrets, blobs: Blobs) -> tuple[str, ...]:
        """Return the last step's `site`. Call it on a thread."""
        assert self.site is not None
        if self.packed:
            return tuple(blobs.add((self.site / name).read_bytes()) for name in self.packed)
        got = Site.model_validate_json((self.site / INDEX).read_bytes())
        return pack_site(got, self.site, self.credentials, known, blobs)


class ProgramEnded(_ProgramRequest[Summary]):
    status: int | None
    error: str | None
    header: dict[str, Any]
    backlog: Backlog
    keeping: Keeping
    warnings: tuple[str, ...]

    async def on(self, session: AgentSession) -> Summary:
        agent = _recorder(session).agent
        for warning in self.warnings:
            agent.warn(warning)
        await _recorder(session).end(self.status, self.error, self.header, self.backlog)
        keeping, known = self.keeping, _recorder(session).secrets
        if keeping.site and agent.steps:
            site = await asyncio.to_thread(keeping.pack, known, blobs := Blobs())
            await agent.amend_last_step(blobs, site=site)
        if keeping.recording:
            memory = await session.bench.store("memory:")  # It has the runs that their store has failed.
            readers = [memory, *_recorder(session).stores]
            await save_recording(
                agent.store, agent.run.id, keeping.recording, with_site=keeping.with_site, members_in=readers
            )
        return Summary(
            steps=len(agent.steps), warnings=agent.run.warnings, secrets=known.named, replay=agent.run.replay
        )


class MoveRun(_ProgramRequest[bool]):
    """Give the ended run another id. Return whether the old one is free in the command's store."""

    run_id: str

    async def on(self, session: AgentSession) -> bool:
        return await _recorder(session).agent.move_to(self.run_id)
