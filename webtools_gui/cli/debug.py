"""`webtools debug`."""

import asyncio
import os
import signal
import sys
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webtools_gui.cli.common import (
    FAILED,
    WRONG_CALL,
    CdpOption,
    StoreOption,
    fail,
    opened_run,
    print_result,
    print_status,
    require_writable,
    run_command,
)
from webtools_gui.installation import as_typed
from webtools_gui.model.text import counted

if TYPE_CHECKING:
    from webtools_gui.capture.program.debugging import Debugged, Debugging
    from webtools_gui.model.run import Run

_NO_BROWSER = (
    "No browser was seen. WebTools finds a Chromium that the program starts, or that it connects to from "
    "Python or Node. It cannot follow a program into a container, nor Firefox or WebKit. For another program "
    "that speaks DevTools, run `webtools debug --listen`, and connect to its address."
)
_NO_ACTION = "The program reached a browser, but did nothing in it that is a step: reads are not recorded."
_NO_CALL = (
    "No model call was seen. WebTools sees those of Python and Node programs. If this one makes its calls "
    "in another language, run it with --relay."
)


def debug(
    command: Annotated[
        list[str] | None, typer.Argument(metavar="-- COMMAND ...", help="The program, with its arguments.")
    ] = None,
    goal: Annotated[str, typer.Option(help="The run's title. By default the command.")] = "",
    record: Annotated[
        Path | None,
        typer.Option(metavar="OUT.webtools", dir_okay=False, help="Also save the run as this file."),
    ] = None,
    store: StoreOption = None,
    run_id: Annotated[
        str | None, typer.Option(metavar="ID", help="The run's id. By default a new one.")
    ] = None,
    no_window: Annotated[
        bool, typer.Option("--no-window", help="Record the run without opening the window.")
    ] = False,
    pause: Annotated[
        bool, typer.Option("--pause", help="Hold the program before its first action or model reply.")
    ] = False,
    replay: Annotated[
        str | None,
        typer.Option(metavar="RUN_OR_FILE", help="Answer the program's model calls with this run's replies."),
    ] = None,
    until: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="With --replay, ask the real model from step N on.")
    ] = None,
    fork: Annotated[
        int | None,
        typer.Option(
            metavar="TURN",
            min=1,
            help="With --replay, hold at this turn's reply in the window, and ask the real model after it.",
        ),
    ] = None,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="With --replay, let a program that has diverged run on.")
    ] = False,
    offline: Annotated[
        bool, typer.Option("--offline", help="With --replay, answer the pages from the recorded site too.")
    ] = False,
    site: Annotated[
        str | None,
        typer.Option(metavar="RUN_OR_FILE", help="With --offline, answer the pages from this run's site."),
    ] = None,
    live_model: Annotated[
        bool, typer.Option("--live-model", help="With --offline, ask the real model.")
    ] = False,
    with_site: Annotated[
        bool, typer.Option("--with-site", help="With --record, save the site's responses too, for --offline.")
    ] = False,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0.1, help="End the program after this long.")
    ] = None,
    relay: Annotated[
        bool,
        typer.Option(
            "--relay", help="Pass model calls through a relay, for a program not in Python or Node."
        ),
    ] = False,
    one_run: Annotated[
        bool, typer.Option("--one-run", help="Keep all the program's agents and tests in one run.")
    ] = False,
    listen: Annotated[
        bool, typer.Option("--listen", help="Print addresses for a program that you start yourself.")
    ] = False,
    cdp_url: CdpOption = None,
    headed: Annotated[bool, typer.Option("--headed", help="With --listen, show the browser.")] = False,
    demo: Annotated[
        bool, typer.Option("--demo", help="Debug a small agent in the demo shop. It needs no key.")
    ] = False,
) -> None:
    """Run your own agent unchanged, and record what it does.

    Each of its browser actions becomes a step, with the model calls behind it.
    The program keeps its input, output and exit status.
    """
    if sum(map(bool, (command, listen, demo))) > 1 or not (command or listen or demo or replay):
        fail(
            "Give a command, as in `webtools debug -- python agent.py`, or else --listen or --demo",
            WRONG_CALL,
        )
    given = {"--until": until, "--fork": fork, "--keep-going": keep_going, "--offline": offline}
    wrong = {
        **{f"{flag} goes with --replay": is_given and not replay for flag, is_given in given.items()},
        "Give only one of --until, --fork and --live-model": sum(map(bool, (until, fork, live_model))) > 1,
        "--live-model goes with --offline": live_model and not offline,
        "--site goes with --offline": site and not offline,
        "--with-site goes with --record": with_site and not record,
    }
    if message := next((words for words, is_so in wrong.items() if is_so), None):
        fail(message, WRONG_CALL)
    if (cdp_url or headed) and not listen:
        fail(
            "--cdp-url and --headed go with --listen. A program that is started finds its own browser",
            WRONG_CALL,
        )
    require_writable(record)

    from webtools_gui.capture.program.debugging import Debugging
    from webtools_gui.model.replay import ReplayPlan

    asked = Debugging(
        command=tuple(command or ()),
        goal=goal,
        store=store,
        run_id=run_id,
        recording=record,
        window=not no_window,
        pause=pause,
        plan=ReplayPlan(until=until, fork_turn=fork, keep_going=keep_going),
        ask_secret=_ask_secret,
        offline=offline,
        live_model=live_model,
        with_site=with_site,
        relay=relay,
        one_run=one_run,
        time_limit=time_limit,
        cdp_url=cdp_url,
        headed=headed,
        tell=lambda line: print_status(f"WebTools: {line}"),
        say=print_result,
    )
    result = run_command(_debug(asked, replay, site, listen=listen, demo=demo))
    _print_summary(result)
    if result.status < 0:
        with suppress(OSError):
            signal.signal(-result.status, signal.SIG_DFL)
        os.kill(os.getpid(), -result.status)
    raise typer.Exit(result.status or (FAILED if result.replay and result.replay.divergence else 0))


def _ask_secret(name: str) -> str | None:
    return (
        str(typer.prompt(f"The replay needs the secret {name}", hide_input=True, err=True))
        if sys.stdin.isatty()
        else None
    )


def guard(pid: int) -> None:
    from webtools_gui.capture.program import guard

    guard.guard(pid)


async def _debug(
    asked: "Debugging", replay: str | None, site: str | None, *, listen: bool, demo: bool
) -> "Debugged":
    from webtools_gui.capture.program import debugging
    from webtools_gui.capture.program.process import CannotStartError

    async with AsyncExitStack() as closing:
        if replay:
            asked = replace(
                asked, replay=(view := await closing.enter_async_context(opened_run(replay, asked.store)))
            )
            if not (asked.command or listen or demo):
                asked = replace(asked, command=await asyncio.to_thread(_confirmed, view.run))
        if site:
            asked = replace(asked, site=await closing.enter_async_context(opened_run(site, asked.store)))
        if demo or replay:
            from webtools_gui.demo.program import COMMAND, GOAL, demo_variables

            if demo or asked.command == COMMAND:  # A replay of the demo needs its shop and model too.
                own = await closing.enter_async_context(demo_variables(is_offline=asked.offline))
                environment = {**asked.environment, **own}
                asked = replace(asked, command=COMMAND, goal=asked.goal or GOAL, environment=environment)
        try:
            return await debugging.debug(asked)
        except CannotStartError as error:
            fail(str(error), error.status)


def _confirmed(run: "Run") -> tuple[str, ...]:
    """Return a stored command, once the user agrees to it.

    A file or a store may come from anybody, so its command runs only if the person agrees.
    """
    from webtools_gui.model.placeholders import SECRET
    from webtools_gui.model.text import quote

    if not run.command or any(map(SECRET.search, run.command)):
        fail(f"The run keeps no {'whole ' if run.command else ''}command. Give one after --", WRONG_CALL)
    typed = as_typed(*run.command)
    print_status(
        f"The run was made in {quote(run.folder)} by:\n\n    "
        f"{typed if typed.isprintable() else ascii(run.command)}\n"
    )
    if not (sys.stdin.isatty() and typer.confirm("Run this command?", err=True)):
        fail("It was not run. To run it, give it after --", WRONG_CALL)
    with suppress(OSError):
        os.chdir(run.folder)
    return run.command


def _print_summary(result: "Debugged") -> None:
    counts = [counted(n, noun) for n, noun in ((result.steps, "step"), (result.calls, "model call"))]
    lines = [f"run {result.run_id}: {', '.join(counts)}."]
    if result.members:
        lines.append(f"They are in {result.members} runs, which `webtools show {result.run_id}` lists.")
    if result.replay:
        lines.append(f"replay: {result.replay}.")
    elif not result.actions:
        lines.append(_NO_ACTION if result.browsers else _NO_BROWSER)
    if not (result.calls or result.replay):
        lines.append(_NO_CALL)
    with suppress(OSError):  # Whoever read the program's output may have gone.
        print_status("\n".join(f"WebTools: {line}" for line in lines))
