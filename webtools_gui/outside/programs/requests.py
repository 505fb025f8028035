"""What `webtools debug` asks of its workbench. None waits for another: the follower keeps their order."""

from pathlib import Path
from typing import Any, ClassVar, Generic

from webtools_gui.exchange.recording import save_recording
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.program import Aim, ProgramCall
from webtools_gui.outside.conversation import Conversation
from webtools_gui.outside.programs.follower import Follower
from webtools_gui.outside.programs.intents import Backlog, Clearance, Holding, Intent, Result
from webtools_gui.outside.requests import R, Request


class _Following(Request[R], Generic[R]):
    takes_turn: ClassVar[bool] = False


def _follower(talk: Conversation) -> Follower:
    assert talk.follower is not None
    return talk.follower


class BeginProgram(_Following[str]):
    """Begin the run, and give its id."""

    goal: str
    store: str | None
    header: dict[str, Any]
    pause: bool

    async def on(self, talk: Conversation) -> str:
        talk.follower = Follower(talk.bench)
        talk.guest = await talk.follower.begin(self.goal, self.store, **self.header)
        if self.pause:
            talk.bench.pause()
        return talk.guest.run.id


class WatchBrowser(_Following[None]):
    browser: str

    async def on(self, talk: Conversation) -> None:
        _follower(talk).watch(self.browser)


class Announce(_Following[Clearance]):
    intent: Intent
    backlog: Backlog

    async def on(self, talk: Conversation) -> Clearance:
        return await _follower(talk).announce(self.intent, self.backlog)


class Conclude(_Following[None]):
    step: int
    result: Result

    async def on(self, talk: Conversation) -> None:
        _follower(talk).conclude(self.step, self.result)


class BeginScript(_Following[None]):
    aim: Aim
    call: ProgramCall
    backlog: Backlog

    async def on(self, talk: Conversation) -> None:
        await _follower(talk).begin_script(self.aim, self.call, self.backlog)


class EndScript(_Following[None]):
    async def on(self, talk: Conversation) -> None:
        _follower(talk).end_script()


class HoldReply(_Following[str | None]):
    call: ModelCall
    backlog: Backlog

    async def on(self, talk: Conversation) -> str | None:
        return await _follower(talk).hold_reply(self.call, self.backlog)


class Finish(_Following[None]):
    let_go: bool = False

    async def on(self, talk: Conversation) -> None:
        await _follower(talk).finish(let_go=self.let_go)


class NextHolding(_Following[Holding]):
    known: Holding | None

    async def on(self, talk: Conversation) -> Holding:
        return await _follower(talk).next_holding(self.known)


class ProgramEnded(_Following[int]):
    """Gives the number of steps."""

    status: int | None
    error: str | None
    backlog: Backlog
    recording: Path | None

    async def on(self, talk: Conversation) -> int:
        view = talk.bench.view
        await _follower(talk).end(self.status, self.error, self.backlog)
        if view and self.recording:
            await save_recording(view.reader, view.run.id, self.recording)
        return len(view or ())
