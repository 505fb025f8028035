"""What `webtools debug` asks of its workbench. None waits for another: the follower keeps their order."""

from pathlib import Path
from typing import Any, ClassVar, Generic

from webtools_gui.capture.messages import ActionResult, Backlog, HoldState, InterceptResponse, PendingAction
from webtools_gui.capture.recording.follower import Follower
from webtools_gui.exchange.recording import save_recording
from webtools_gui.link.agent_session import AgentSession
from webtools_gui.link.requests import R, Request
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.program import ActionTarget, ProgramCall


class _Following(Request[R], Generic[R]):
    is_serialised: ClassVar[bool] = False


def _follower(agent_session: AgentSession) -> Follower:
    assert isinstance(agent_session.follower, Follower)
    return agent_session.follower


class BeginProgram(_Following[str]):
    """Begin the run, and give its id."""

    goal: str
    store: str | None
    header: dict[str, Any]
    pause: bool

    async def on(self, agent_session: AgentSession) -> str:
        agent_session.follower = Follower(agent_session.bench)
        agent_session.external_agent = await agent_session.follower.begin(
            self.goal, self.store, **self.header
        )
        if self.pause:
            agent_session.bench.pause()
        return agent_session.external_agent.run.id


class WatchBrowser(_Following[None]):
    browser: str

    async def on(self, agent_session: AgentSession) -> None:
        _follower(agent_session).watch(self.browser)


class Announce(_Following[InterceptResponse]):
    intent: PendingAction
    backlog: Backlog

    async def on(self, agent_session: AgentSession) -> InterceptResponse:
        return await _follower(agent_session).announce(self.intent, self.backlog)


class Conclude(_Following[None]):
    step: int
    result: ActionResult

    async def on(self, agent_session: AgentSession) -> None:
        _follower(agent_session).conclude(self.step, self.result)


class BeginScript(_Following[None]):
    aim: ActionTarget
    call: ProgramCall
    backlog: Backlog

    async def on(self, agent_session: AgentSession) -> None:
        await _follower(agent_session).begin_script(self.aim, self.call, self.backlog)


class EndScript(_Following[None]):
    async def on(self, agent_session: AgentSession) -> None:
        _follower(agent_session).end_script()


class HoldReply(_Following[str | None]):
    call: ModelCall
    backlog: Backlog

    async def on(self, agent_session: AgentSession) -> str | None:
        return await _follower(agent_session).hold_reply(self.call, self.backlog)


class Finish(_Following[None]):
    let_go: bool = False

    async def on(self, agent_session: AgentSession) -> None:
        await _follower(agent_session).finish(let_go=self.let_go)


class NextHolding(_Following[HoldState]):
    known: HoldState | None

    async def on(self, agent_session: AgentSession) -> HoldState:
        return await _follower(agent_session).next_holding(self.known)


class ProgramEnded(_Following[int]):
    """Gives the number of steps."""

    status: int | None
    error: str | None
    backlog: Backlog
    recording: Path | None

    async def on(self, agent_session: AgentSession) -> int:
        view = agent_session.bench.view
        await _follower(agent_session).end(self.status, self.error, self.backlog)
        if view and self.recording:
            await save_recording(view.reader, view.run.id, self.recording)
        return len(view or ())
