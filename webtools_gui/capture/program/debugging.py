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
from string import digits

from webtools_gui.agent.sites import offline_site_of
from webtools_gui.browser.site.answering import OfflineSite
from webtools_gui.browser.site.matching import SiteMatcher
from webtools_gui.browser.site.recording import SiteLog
from webtools_gui.capture.program.browser_processes import BrowserProcesses
from webtools_gui.capture.program.environment import with_dotenv, with_hooks
from webtools_gui.capture.program.gateway import Gateway
from webtools_gui.capture.program.listening import piped_browser
from webtools_gui.capture.program.output import Tee
from webtools_gui.capture.program.process import Program, describe_ending
from webtools_gui.capture.program.replay import PreparedReplay, stand_in_variables
from webtools_gui.capture.recording.requests import BeginProgram, Keeping
from webtools_gui.capture.reporting.hook_state import HookState
from webtools_gui.capture.reporting.runs import ProgramRuns
from webtools_gui.installation import as_typed, has_display, window_command
from webtools_gui.link.addresses import open_windows
from webtools_gui.link.client import Link, LocalLink, WindowLink
from webtools_gui.link.requests import AgentInfo
from webtools_gui.link.wire import LinkError
from webtools_gui.model.errors import LeftRecordingError, RunError, WebToolsError
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.replay import STOPPED_REPLAY, ReplayDivergence, ReplayPlan, ReplayVerdict
from webtools_gui.model_calls import variables
from webtools_gui.model_calls.replaying import Replayer
from webtools_gui.redaction.environment import secrets_in
from webtools_gui.redaction.names import is_term
from webtools_gui.redaction.secrets import stand_in_for
from webtools_gui.runs.site import INDEX, StoredSite, summary_of
from webtools_gui.runs.view import RunView
from webtools_gui.stores.registry import absolute_url, default_store_url
from webtools_gui.waiting import first_of
from webtools_gui.workbench import Workbench

_WINDOW_SECONDS = 30
_NAME_AN_ADDRESS = (
    "Name your provider's in OPENAI_BASE_URL, ANTHROPIC_BASE_URL, GOOGLE_GEMINI_BASE_URL or OLLAMA_HOST, "
    "as in OPENAI_BASE_URL=https://api.openai.com/v1"
)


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
    plan: ReplayPlan = field(default_factory=ReplayPlan)
    ask_secret: Callable[[str], str | None] = lambda name: None
    """Gives a secret that a replay needs, before the program starts."""
    offline: bool = False
    """Whether the replay answers its pages' requests too."""
    site: RunView | None = None
    """The run whose site does so, if it is not the replayed one."""
    live_model: bool = False
    with_site: bool = False
    """Whether the recording holds the site's responses."""
    relay: bool = False
    """Whether to give the program the relay's variables, for a language that takes no hooks."""
    one_run: bool = False
    """Whether all its agents and tests share a run."""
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
    members: int
    """How many runs it is the parent of."""
    replay: ReplayVerdict | None


async def debug(asked: Debugging) -> Debugged:
    """Raises `WebToolsError`, after ending the program, if the person stops it or its window goes."""
    settings = with_dotenv(asked.environment, asked.command)
    upstreams = variables.named_upstreams(asked.environment)
    # A replay sends nothing on, so it can take the calls of every provider.
    asks_no_model = asked.replay is not None and not (asked.plan.goes_live or asked.live_model)
    relayed = list(variables.PROVIDERS if asks_no_model else upstreams)
    if asked.relay and not relayed:
        raise RunError(f"--relay has no address to pass calls on to. {_NAME_AN_ADDRESS}")
    stored_site, stand_ins = None, {}
    if asked.replay and asked.offline:
        inherited = None if asked.site else await offline_site_of(asked.replay.run, asked.replay.reader)
        stored_site = inherited or await StoredSite.require(asked.site or asked.replay)
        stand_ins = await stand_in_variables(asked.replay, settings)
        # A plain name such as PASSWORD may have been ours, for a value that the program has in its code.
        settings |= {name: value for name, value in stand_ins.items() if not is_term(name.rstrip(digits))}
    replay = None
    if asked.replay and not asked.live_model:
        replay = await PreparedReplay.of(asked.replay, asked.plan, is_offline=asked.offline)
    ask_secret = stand_in_for if asked.offline else asked.ask_secret  # A recorded login lets anybody in.
    secrets = await replay.secrets(settings, ask_secret) if replay else secrets_in(settings)
    async with AsyncExitStack() as closing:
        folder = Path(closing.enter_context(tempfile.TemporaryDirectory()))
        state = HookState(folder / "state")
        tee = Tee() if asked.command else None
        link = await _open_link(asked, secrets)
        closing.push_async_callback(link.close)
        beginning = _beginning(asked, replay, stored_site, has_window=isinstance(link, WindowLink))
        is_one = asked.one_run or bool(replay and not replay.view.run.members)
        runs = ProgramRuns(link, beginning, state, tee.take if tee else str, asked.tell, is_one=is_one)
        closing.push_async_callback(runs.close)

        def stop(divergence: ReplayDivergence) -> None:
            runs.stop(RunError(f"{STOPPED_REPLAY} {divergence}"))

        def judge(count: int) -> ReplayVerdict | None:
            return replay.verdict(replayer, status, count) if replay and replayer else None

        replayer = Replayer([*replay.calls], asked.plan, runs.warn, stop, secrets) if replay else None
        state.set_replaying(bool(replayer and replayer.is_active))
        kept = stored_site or SiteLog(folder, lambda: runs.inputs)
        site = _offline_site(asked, kept, secrets, runs) if isinstance(kept, StoredSite) else kept
        gateway = await closing.enter_async_context(Gateway(runs, upstreams, replayer, site))
        await runs.begin()
        status: int | None = None
        error = None
        try:
            if tee:
                own = {**asked.environment, **stand_ins}
                if replayer:
                    own |= variables.stand_in_keys(replayer.apis, settings)
                if asked.relay:
                    own |= variables.relay_variables(f"{gateway.url}/models", relayed)
                browsers = BrowserProcesses(gateway.token, gateway.browsers.listen_to_pages)
                program = Program(asked.command, with_hooks(own, gateway, state.path), tee)
                status = await _run(program, browsers, runs, asked.time_limit)
                error = describe_ending(status)
            else:
                await _listen(asked, gateway, runs, relayed)
            if runs.broken.done():
                raise runs.broken.result()
        except WebToolsError as failure:
            status, error = -signal.SIGTERM if tee else None, str(failure)
            if not error.startswith(STOPPED_REPLAY):
                raise
            status = None
        finally:
            with suppress(*([LinkError] if runs.broken.done() else [])):
                keeping = await _keeping(asked, kept, folder, runs)
                summary = await runs.end(status, error, keeping, judge)
        for warning in summary.warnings:
            asked.tell(warning)
        return Debugged(
            runs.id,
            status or 0,
            summary.steps,
            gateway.calls.count,
            runs.browsers,
            runs.actions,
            summary.members,
            summary.replay,
        )


def _offline_site(
    asked: Debugging, stored: StoredSite, secrets: Mapping[str, str], runs: ProgramRuns
) -> OfflineSite:
    def stop(request: str) -> None:
        if not keeps_steps:
            runs.stop(LeftRecordingError(runs.actions, request))

    keeps_steps = not (asked.live_model or asked.plan.goes_live)
    matcher = SiteMatcher(stored.site.exchanges, secrets)
    return OfflineSite(stored, matcher, lambda: runs.inputs, runs.notice, stop, keeps_steps=keeps_steps)


async def _keeping(asked: Debugging, site: SiteLog | StoredSite, folder: Path, runs: ProgramRuns) -> Keeping:
    keeping = Keeping(recording=asked.recording and asked.recording.absolute(), with_site=asked.with_site)
    if isinstance(site, StoredSite):
        own, files = site.site, await site.blobs()
        kept = {"packed": tuple(files)}
    else:
        await site.settle()
        own = site.site(runs.tabs)
        files, kept = {INDEX: own.model_dump_json().encode()}, {"credentials": tuple(site.credentials)}
    if asked.with_site:
        asked.tell(f"The recording gets the site's responses: {summary_of(own)}.")
    try:
        for name, data in files.items():
            await asyncio.to_thread((folder / name).write_bytes, data)
    except OSError as error:
        asked.tell(f"The site's responses were not kept: {error.strerror}")
        return keeping
    return keeping.model_copy(update={"site": folder if own.exchanges else None, **kept})


def _beginning(
    asked: Debugging, replay: PreparedReplay | None, site: StoredSite | None, *, has_window: bool
) -> BeginProgram:
    header: dict[str, object] = {"command": asked.command, "folder": str(Path.cwd()) if asked.command else ""}
    header |= {"id": asked.run_id} if asked.run_id else {}
    header |= {"offline": site.run_id} if site else {}
    goal = asked.goal or as_typed(*asked.command) or "A program that connects"
    if asked.replay:
        header |= {"parent_id": asked.replay.run.id, "forked_at": replay.live_from if replay else 1}
        goal = asked.goal or asked.replay.run.goal
    store = (
        asked.store
        or asked.environment.get("WEBTOOLS_STORE", "").strip()
        or ("" if has_window else default_store_url())
    )
    return BeginProgram(
        goal=goal,
        store=absolute_url(store) if store else None,
        header=header,
        pause=asked.pause,
        is_titled=bool(asked.goal),
        expected=replay.expected if replay else None,
    )


async def _run(program: Program, browsers: BrowserProcesses, runs: ProgramRuns, seconds: float | None) -> int:
    finding = asyncio.ensure_future(browsers.run())
    try:
        program.pass_signals_on(runs.release)
        await asyncio.wait([program.ended, runs.broken], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)  # type: ignore[type-var]
        if not (program.ended.done() or runs.broken.done()):
            runs.release()
            raise RunError(f"It did not end within its time limit of {seconds:g} s")
    finally:
        await program.release()
        runs.ran_browser = browsers.has_found
        finding.cancel()
        await asyncio.gather(finding, return_exceptions=True)
    return program.ended.result()


async def _listen(asked: Debugging, gateway: Gateway, runs: ProgramRuns, relayed: list[str]) -> None:
    interrupted = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(number, interrupted.set)

    async def until_interrupted() -> None:
        await interrupted.wait()
        runs.release()
        await runs.finish()

    async with AsyncExitStack() as closing:
        waits: list[Awaitable[object]] = [asyncio.shield(runs.broken)]
        gateway.browser_url = asked.cdp_url
        if not asked.cdp_url:
            browser = await closing.enter_async_context(piped_browser(headed=asked.headed))
            waits.append(asyncio.ensure_future(gateway.browsers.share_own(browser)))
            await asyncio.sleep(0)
        printed = {
            "CDP_URL": f"{gateway.socket_url}/devtools",
            **variables.relay_variables(f"{gateway.url}/models", relayed),
        }
        asked.say("\n".join(f"{name}={value}" for name, value in printed.items()))
        calls = (
            "Give it the other variables too."
            if relayed
            else f"The relay has no address to pass model calls on to. {_NAME_AN_ADDRESS}."
        )
        asked.tell(f"Connect your program's browser client to CDP_URL. {calls} Ctrl+C ends the run.")
        await first_of(until_interrupted(), *waits)


async def _open_link(asked: Debugging, secrets: dict[str, str]) -> Link:
    agent_info = AgentInfo(
        name=" ".join(Path(word).name for word in asked.command[:2]) or "A program",
        options=BrowserSessionOptions(),
        secrets=secrets,
    )
    if asked.window and not open_windows() and has_display():
        await _start_window()
    if asked.window and (link := await WindowLink.find(agent_info, lambda waiting: None)):
        return link
    if asked.pause or asked.plan.fork_turn:
        raise RunError(
            f"{'--pause' if asked.pause else '--fork'} needs the window, in which to go on, and "
            + ("there is no display" if asked.window else "--no-window was given")
        )
    return LocalLink(Workbench(agent_info.bench_options, store="memory:"))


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
