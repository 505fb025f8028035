"""One run of a program under the debugger, from start to end."""

import asyncio
import os
import signal
import subprocess
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from webtools_gui.capture.program.clock import Clock
from webtools_gui.capture.program.environment import tapped_environment
from webtools_gui.capture.program.gateway import Gateway
from webtools_gui.capture.program.listening import piped_browser
from webtools_gui.capture.program.output import Tee
from webtools_gui.capture.program.process import Program, describe_ending
from webtools_gui.capture.program.reporter import Reporter
from webtools_gui.capture.recording.requests import BeginProgram
from webtools_gui.installation import as_typed, has_display, window_command
from webtools_gui.link.addresses import open_windows
from webtools_gui.link.client import Link, LocalLink, WindowLink
from webtools_gui.link.requests import AgentInfo, End
from webtools_gui.link.wire import LinkError
from webtools_gui.model.errors import RunError, WebToolsError
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model_calls import upstreams
from webtools_gui.model_calls.replaying import Replayer
from webtools_gui.redaction.environment import secrets_in
from webtools_gui.runs.view import RunView
from webtools_gui.stores.urls import absolute_url
from webtools_gui.waiting import first_of

_WINDOW_SECONDS = 30
_HELD_CLOCKS = "A pause stops its asyncio and Node timers. Any other limit, such as pytest-timeout, runs on."
_OWN_CLOCKS = "Its timeouts run on during a pause, and a DevTools client gives up after about 30 s."


@dataclass(frozen=True)
class Debugging:
    """What to run, and how. With no command, it listens for a program that somebody else starts."""

    command: tuple[str, ...] = ()
    goal: str = ""
    store: str | None = None
    run_id: str | None = None
    recording: Path | None = None
    window: bool = True
    pause: bool = False
    replay: RunView | None = None
    until: int | None = None
    time_limit: float | None = None
    cdp_url: str | None = None
    headed: bool = False
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))
    tell: Callable[[str], None] = lambda line: None
    """Hears what the person should know. The program's own output does not go here."""
    say: Callable[[str], None] = lambda line: None
    """Hears each line of the addresses at which it listens."""


@dataclass(frozen=True)
class Debugged:
    run_id: str
    status: int
    """The program's exit status. Negative if a signal ended it."""
    steps: int
    calls: int
    browsers: int
    actions: int


async def debug(asked: Debugging) -> Debugged:
    """Raises `WebToolsError`, after ending the program, if the person stops it or its window goes."""
    settings = upstreams.settings_of(asked.environment, Path.cwd())
    async with AsyncExitStack() as closing:
        clock = Clock(Path(closing.enter_context(tempfile.TemporaryDirectory()), "clock"))
        tee = Tee() if asked.command else None
        link = await _open_link(asked, settings)
        closing.push_async_callback(link.close)
        reporter = Reporter(link, clock, tee.take if tee else str)
        closing.callback(reporter.close)

        def tell_of(difference: str) -> None:
            reporter.notices.append(difference)
            asked.tell(difference)

        replayer = await Replayer.of(asked.replay, asked.until, tell_of) if asked.replay else None
        gateway = await closing.enter_async_context(
            Gateway(reporter, upstreams.upstream_urls(settings), replayer)
        )
        run_id = await reporter.begin(_beginning(asked))
        status, error = None, None
        try:
            if tee:
                own = {**(upstreams.stand_in_keys(settings) if replayer else {}), **asked.environment}
                status = await _run(
                    Program(asked.command, tapped_environment(own, gateway, clock.path), tee),
                    reporter,
                    asked.time_limit,
                )
                error = describe_ending(status)
            else:
                await _listen(asked, gateway, reporter)
            if reporter.broken.done():
                raise reporter.broken.result()
        except WebToolsError as failure:
            status, error = -signal.SIGTERM if tee else None, str(failure)
            raise
        finally:
            with suppress(*[LinkError] * reporter.broken.done()):
                steps = await reporter.end(status, error, asked.recording and asked.recording.absolute())
                await link.send(End(error=error))
        if replayer and replayer.left:
            asked.tell(f"The program ended with {replayer.left} of the recorded replies unused.")
        return Debugged(run_id, status or 0, steps, gateway.relay.calls, reporter.browsers, reporter.actions)


def _beginning(asked: Debugging) -> BeginProgram:
    header: dict[str, object] = {"command": asked.command, "folder": str(Path.cwd()) if asked.command else ""}
    header |= {"id": asked.run_id} if asked.run_id else {}
    goal = asked.goal or as_typed(*asked.command) or "A program that connects"
    if asked.replay:
        header |= {"parent_id": asked.replay.run.id, "forked_at": asked.until}
        goal = asked.goal or asked.replay.run.goal
    store = asked.store or asked.environment.get("WEBTOOLS_STORE", "").strip()
    return BeginProgram(
        goal=goal, store=absolute_url(store) if store else None, header=header, pause=asked.pause
    )


async def _run(program: Program, reporter: Reporter, seconds: float | None) -> int:
    try:
        program.pass_signals_on(reporter.let_go)
        await asyncio.wait(
            [program.ended, reporter.broken], timeout=seconds, return_when=asyncio.FIRST_COMPLETED
        )  # type: ignore[type-var]
        if not (program.ended.done() or reporter.broken.done()):
            reporter.let_go()
            raise RunError(f"It did not end within its time limit of {seconds:g} s")
    finally:
        await program.release()
    return program.ended.result()


async def _listen(asked: Debugging, gateway: Gateway, reporter: Reporter) -> None:
    interrupted = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(number, interrupted.set)

    async def until_interrupted() -> None:
        await interrupted.wait()
        reporter.let_go()
        await reporter.finish()

    async with AsyncExitStack() as closing:
        waits: list[Awaitable[object]] = [asyncio.shield(reporter.broken)]
        gateway.browser_url = asked.cdp_url
        if not asked.cdp_url:
            browser = await closing.enter_async_context(piped_browser(headed=asked.headed))
            waits.append(asyncio.ensure_future(gateway.share_own(browser)))
            await asyncio.sleep(0)
        variables = {
            "CDP_URL": f"{gateway.socket_url}/devtools",
            **upstreams.relay_variables(f"{gateway.url}/models"),
        }
        asked.say("\n".join(f"{name}={value}" for name, value in variables.items()))
        asked.tell(
            "Connect your program's browser client to CDP_URL, and give it the other variables. "
            "Ctrl+C ends the run."
        )
        await first_of(until_interrupted(), *waits)


async def _open_link(asked: Debugging, settings: Mapping[str, str]) -> Link:
    agent_info = AgentInfo(
        name=" ".join(Path(word).name for word in asked.command[:2]) or "A program",
        options=BrowserSessionOptions(),
        secrets=secrets_in(settings),
        caveat=_HELD_CLOCKS if asked.command else _OWN_CLOCKS,
    )
    if asked.window and not open_windows() and has_display():
        await _start_window()
    if asked.window and (link := await WindowLink.find(agent_info, lambda waiting: None)):
        return link
    if asked.pause:
        raise RunError(
            "--pause needs the window, in which to go on, and "
            + ("there is no display" if asked.window else "--no-window was given")
        )
    return LocalLink(agent_info, None, None)


async def _start_window() -> None:
    """It outlives this command, so that the run can be looked at."""
    quiet = subprocess.DEVNULL
    window = await asyncio.to_thread(
        subprocess.Popen, window_command(), stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )
    with suppress(TimeoutError):
        async with asyncio.timeout(_WINDOW_SECONDS):
            while window.poll() is None and not open_windows():  # noqa: ASYNC110
                await asyncio.sleep(0.05)
