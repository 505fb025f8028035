"""One attempt at a task.

It may be begun again at any moment, here or on a worker, and is still run only once.
"""

import asyncio
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from webtools_gui.agent.brain_identity import make_brain
from webtools_gui.agent.breakpoints import Breakpoints
from webtools_gui.agent.browser_host import UNLIMITED
from webtools_gui.batches.breakages import not_asked
from webtools_gui.batches.printed import was_printed
from webtools_gui.batches.tasks import Task
from webtools_gui.batches.verdicts import has_ended, judge
from webtools_gui.browser.addresses import BLANK
from webtools_gui.exchange.opening import open_file
from webtools_gui.installation import own_command
from webtools_gui.model.errors import (
    BrainError,
    LeftRecordingError,
    ProviderError,
    RunError,
    StoreError,
    WebToolsError,
)
from webtools_gui.model.model_call import Usage
from webtools_gui.model.run import Run
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.verdict import Judgement, Verdict
from webtools_gui.runs.site import StoredSite
from webtools_gui.runs.view import RunView
from webtools_gui.sequencer.replay import Replay
from webtools_gui.stores.protocol import RunStore
from webtools_gui.workbench import Workbench

OPTIONS = UNLIMITED.model_copy(update={"include_screenshot": True, "viewport": (1280, 800)})

_LOOK_SECONDS = 0.1


class _Ending(NamedTuple):
    """What was seen of an attempt's end that its stored run cannot tell."""

    verdict: tuple[Judgement, str] | None = None
    page: Snapshot | None = None
    printed: bool | None = None


@dataclass(frozen=True)
class TaskAttempt:
    run_id: str
    task: Task
    model: str | None
    number: int
    time_limit: float
    store_url: str | None
    """For a program, and for a worker."""


def is_settled(run: Run | None) -> bool:
    """Return whether an attempt needs no further try.

    One that broke is tried again when its batch goes on, since it said nothing of the agent.
    """
    return bool(run and run.verdict and run.verdict.judgement is not Judgement.BROKEN)


async def make_attempt(attempt: TaskAttempt, host: Workbench) -> Run:
    """Run it in a context of its own in the browser of `host`, and return its header, with the verdict."""
    store, run_id = await host.store(), attempt.run_id
    while await store.is_leased(run_id):  # noqa: ASYNC110 (a program outlives a batch that was killed)
        await asyncio.sleep(_LOOK_SECONDS * 5)
    run, wasted, ending = await store.load_run(run_id), Usage(), _Ending()
    if run and is_settled(run):
        return run
    if run and has_ended(run) and not run.verdict:
        seconds = (run.updated_at - run.created_at).total_seconds()
    else:
        if run:
            wasted = run.usage + (run.verdict.wasted if run.verdict else Usage())
            await store.delete_run(run_id)
        began = time.monotonic()
        ending = await (
            _run_program(attempt, store) if attempt.task.command else _run_built_in(attempt, host)
        )
        seconds = time.monotonic() - began
    async with store.lease(run_id):
        run = await store.load_run(run_id) or Run(id=run_id, goal=attempt.task.name)
        judgement, reason = ending.verdict or await judge(
            RunView(store, run), attempt.task.expect, left_on=ending.page, printed=ending.printed
        )
        verdict = Verdict(judgement=judgement, reason=reason, seconds=seconds, wasted=wasted)
        await store.save_run(run := run.model_copy(update={"verdict": verdict}))
    return run


async def _run_built_in(attempt: TaskAttempt, host: Workbench) -> _Ending:
    task = attempt.task
    viewport = (task.sequence and task.sequence.viewport) or OPTIONS.viewport
    emulation = task.sequence.needed_emulation if task.sequence else OPTIONS.emulation
    options = OPTIONS.model_copy(update={"viewport": viewport, "emulation": emulation})
    async with await host.sibling(options) as bench:
        bench.breakpoints = Breakpoints()
        mask: Callable[[str], str] = str
        try:
            mask = (await bench.session()).secrets.mask  # The browser's start is no part of the time limit.
            async with asyncio.timeout(attempt.time_limit):
                await bench.begin_run(attempt.run_id, task.url, await _offline_site(task, await host.store()))
                await _start(attempt, bench)
                await bench.run()
            return _Ending(page=await _page_now(bench) if task.expect.text or task.expect.url else None)
        except TimeoutError:
            # A call with an error and no answer is the provider's refusal, which it was waiting out.
            if (calls := bench.pending_calls) and calls[-1].error and not calls[-1].answer:
                return _Ending((Judgement.BROKEN, mask(not_asked(calls[-1]))))
            return _Ending(
                (Judgement.FAILED, f"It did not end within its time limit of {attempt.time_limit:g} s")
            )
        except StoreError:
            raise
        except Exception as error:
            is_ours = isinstance(error, WebToolsError)
            is_agents = not is_ours or (
                isinstance(error, BrainError | LeftRecordingError) and not isinstance(error, ProviderError)
            )
            cause = str(error) if is_ours else f"{type(error).__name__}: {error}"
            judgement = Judgement.FAILED if is_agents else Judgement.BROKEN
            return _Ending((judgement, mask(cause)))


async def _offline_site(task: Task, store: RunStore) -> StoredSite | None:
    if task.offline is None:
        return None
    if not await asyncio.to_thread(os.path.isfile, path := task.folder / task.offline):
        return await StoredSite.require(await RunView.open(store, task.offline))
    with await open_file(path) as opened:
        if opened.reader is None or opened.run_id is None:
            raise RunError(f"{task.offline} is a {opened.kind}, which has no site")
        return await (await StoredSite.require(await RunView.open(opened.reader, opened.run_id))).held()


async def _page_now(bench: Workbench) -> Snapshot | None:
    """Read the page again, since it may have changed while the model decided to stop."""
    page = await (await bench.session()).observe()
    return page if page.url != BLANK else None


async def _start(attempt: TaskAttempt, bench: Workbench) -> None:
    task = attempt.task
    if task.sequence:
        await Replay(
            bench, task.sequence, range(len(task.sequence.steps)), values=task.set, base_url=task.base_url
        ).start()
        return
    try:
        settings = {"system_prompt": task.system_prompt, "max_answer_tokens": task.max_answer_tokens}
        brain = (
            task.brain(attempt.number)
            if task.brain
            else make_brain(attempt.model, task.model_url, **settings)
        )
    except BrainError as error:
        raise RunError(str(error)) from None
    await bench.start_agent(task.goal or "", brain, max_steps=task.max_steps)


async def _run_program(attempt: TaskAttempt, store: RunStore) -> _Ending:
    printed = None
    if wanted := attempt.task.expect.output:
        # Files with no name, and not pipes: the program goes on if we are killed, and nothing is left behind.
        with TemporaryFile() as stdout, TemporaryFile() as stderr:
            status = await _debug(attempt, stdout, stderr)
            printed = await asyncio.to_thread(was_printed, wanted, stdout, stderr)
    else:
        status = await _debug(attempt, subprocess.DEVNULL, subprocess.DEVNULL)
    run = await store.load_run(attempt.run_id)
    if run and has_ended(run):
        return _Ending(printed=printed)
    return _Ending((Judgement.BROKEN, (run and run.error) or f"webtools debug ended with status {status}"))


async def _debug(attempt: TaskAttempt, stdout: IO[bytes] | int, stderr: IO[bytes] | int) -> int:
    """Run `webtools debug`, which keeps the time limit itself, so that it holds even if we are killed."""
    task = attempt.task
    flags = [
        "--no-window",
        "--one-run",
        "--store",
        attempt.store_url or "",
        "--run-id",
        attempt.run_id,
        "--goal",
        task.name,
        *([f"--replay={task.offline}", "--offline", "--live-model"] if task.offline else []),
    ]
    command = own_command("debug", *flags, "--time-limit", str(attempt.time_limit), "--", *task.command)
    process = await asyncio.to_thread(
        subprocess.Popen,
        command,
        cwd=task.folder,
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
    )
    try:
        while process.poll() is None:  # noqa: ASYNC110 (Qt's loop cannot wait for a process)
            await asyncio.sleep(_LOOK_SECONDS)
    finally:
        # Killed, it leaves the run unfinished, to be run again. Its guard ends the program.
        with suppress(ProcessLookupError):
            process.kill()
        await asyncio.to_thread(process.wait)
    return process.returncode
