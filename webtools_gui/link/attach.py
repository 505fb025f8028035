"""`attach`: a session whose operations are the steps of a run, in a window if one is open."""

import asyncio
import base64
import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from webtools_gui.browser.failures import SESSION_CLOSED
from webtools_gui.browser.limits import Limits
from webtools_gui.browser.session import BrowserSession
from webtools_gui.exchange.exporters import Export
from webtools_gui.link import requests
from webtools_gui.link.annotation import as_text, model_call_of
from webtools_gui.link.client import Link, LocalLink, WindowLink
from webtools_gui.link.wire import LinkError
from webtools_gui.matching.elements import as_numbered_in
from webtools_gui.model.activity import ERROR_LEVELS, Activity
from webtools_gui.model.browser_state import BrowserState
from webtools_gui.model.decision import Act
from webtools_gui.model.errors import BrowserError, Failure
from webtools_gui.model.model_call import ModelCall, Usage
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.snapshot import Element, Snapshot
from webtools_gui.model.target import Fingerprint, Target
from webtools_gui.pictures.drawing import numbered_screenshot
from webtools_gui.redaction.environment import named_secrets
from webtools_gui.workbench import Workbench

R = TypeVar("R")

_ACTIVITY_KEPT = 1000


class AttachedSession:
    """Stands where a `BrowserSession` stood, and has its methods.

    A failed operation is `snapshot.error`. The end of the run is raised: `RunError` if the person stops it,
    and `BrowserError` if its window goes.
    """

    def __init__(
        self,
        goal: str = "",
        options: BrowserSessionOptions | None = None,
        *,
        name: str | None = None,
        window: bool = True,
        store: str | None = None,
        cdp_url: str | None = None,
        answer_early: bool = False,
    ) -> None:
        """`name` is what the window calls the agent. `store` and `cdp_url` are for a run with no window.

        With `answer_early`, `execute` may return before its step's screenshot and outcome are stored.
        """
        self.options = options or BrowserSessionOptions()
        self.snapshot = Snapshot(format=self.options.default_format, viewport=self.options.viewport)
        """The latest snapshot, to which indexes refer."""
        self.run_id = ""
        self.in_window = False
        self.waiting: str | None = None
        """Why the window holds the call under way, if it does."""
        self._goal, self._name = as_text(goal), as_text(name or Path(sys.argv[0]).name or "Python")
        self._wants_window, self._store, self._cdp_url = window, store, cdp_url
        self._answers_early = answer_early
        self._link: Link | None = None
        self._is_closed = False
        self._lock = asyncio.Lock()
        self._limits = Limits(self.options)
        self._held = ExitStack()
        self._history: list[BrowserOperation] = []
        self._activity = Activity()
        self._reason = ""
        self._calls: list[ModelCall] = []

    async def __aenter__(self) -> Self:
        async with self._lock:
            await self._open()
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        cause = as_text(f"The agent ended with {type(error).__name__}: {error}").removesuffix(": ")
        await self._close(None if error is None else cause)

    @property
    def operation_history(self) -> list[BrowserOperation]:
        """What `execute` was asked since the last reset, with placeholders for secrets."""
        return list(self._history)

    def annotate(
        self,
        *,
        prompt: object = None,
        reply: object = None,
        reason: str | None = None,
        tokens: int | None = None,
        cost: float | None = None,
        model: str = "",
    ) -> None:
        """Say how the next step was decided. Each call with a prompt, a reply or tokens is one model call."""
        if any(given is not None for given in (prompt, reply, tokens, cost)):
            self._calls.append(
                model_call_of(prompt, reply, model, Usage(input_tokens=tokens or 0, cost=cost))
            )
        self._reason = self._reason if reason is None else as_text(reason)

    async def start(self, url: str) -> Snapshot:
        """Open the first page. It is a step, but does not count as an operation."""
        return await self._run(BrowserOperation(type=OperationType.NAVIGATE, value=url), counted=False)

    async def execute(self, operation: BrowserOperation) -> Snapshot:
        """Take a step. At a breakpoint this waits, and the snapshot reports what the person did."""
        return await self._run(operation, counted=True)

    async def observe(self) -> Snapshot:
        """Read the page again, which is not a step."""
        return (
            self._failed(SESSION_CLOSED)
            if self._is_closed
            else self._take(await self._send(requests.Observe()))
        )

    async def screenshot(self, *, numbered: bool = False) -> str | None:
        """The viewport now, in CSS pixels, as a JPEG in base64. The indexes stay those of `snapshot`."""
        page = await self._send(requests.Observe(shows_page=False))
        if page.screenshot is None:
            return None
        elements = await asyncio.to_thread(as_numbered_in, self.snapshot, page) if numbered else ()
        picture = await asyncio.to_thread(numbered_screenshot, page.model_copy(update={"elements": elements}))
        return base64.b64encode(picture).decode()

    async def export(self, format: str = "playwright-python") -> Export:
        """The script that repeats the run as it really went."""
        return await self._send(requests.ExportScript(format=format))

    async def remark(self, text: str) -> None:
        """Show a line beside the run in the window's list, until the next step."""
        await self._send(requests.Remark(text=as_text(text)))

    async def prepare(self, operation: BrowserOperation) -> BrowserOperation:
        return await self._query(BrowserSession.prepare, operation=operation)

    async def fingerprints(self) -> list[Fingerprint]:
        return await self._query(BrowserSession.fingerprints)

    async def index_of(self, target: Target) -> list[int | None]:
        return await self._query(BrowserSession.index_of, target=target)

    async def is_visible(self, target: Target) -> bool:
        return await self._query(BrowserSession.is_visible, target=target)

    async def count_of(self, target: Target) -> int:
        return await self._query(BrowserSession.count_of, target=target)

    async def element_at(self, x: float, y: float) -> Element | None:
        return await self._query(BrowserSession.element_at, x=x, y=y)

    async def wait_for_change(self, timeout_seconds: float) -> None:
        await self._query(BrowserSession.wait_for_change, timeout_seconds=timeout_seconds)

    async def capture_state(self) -> BrowserState:
        return await self._query(BrowserSession.capture_state)

    async def restore_state(self, state: BrowserState) -> Snapshot:
        return self._take(await self._send(requests.RestoreState(state=state)))

    def take_activity(self) -> Activity:
        activity, self._activity = self._activity, Activity()
        return activity

    def paused(self) -> AbstractContextManager[None]:
        return self._limits.paused()

    async def reset(self) -> None:
        """End the run and begin another: a blank page, no history, full limits."""
        self.run_id = await self._send(requests.Begin(goal=self._goal))
        self.snapshot = Snapshot(format=self.options.default_format, viewport=self.options.viewport)
        self._history.clear()
        self._limits.reset()

    async def close(self) -> None:
        """Wait for an operation in flight, end the run, and save the storage state."""
        await self._close(None)

    async def _run(self, operation: BrowserOperation, *, counted: bool) -> Snapshot:
        act = Act(operation=_from_here(operation, self.options), reason=self._reason)
        calls, self._calls, self._reason = tuple(self._calls), [], ""
        async with self._lock:
            if refusal := SESSION_CLOSED if self._is_closed else self._limits.admit(counted=counted):
                self._calls[:0] = calls
                return self._failed(refusal)
            request = requests.Execute(
                act=act,
                calls=calls,
                with_screenshot=self.options.include_screenshot,
                answer_early=self._answers_early,
            )
            done = await (await self._open()).send(request)
            self._history += [done.asked] if counted and done.asked else []
            self._activity = _joined(self._activity, done.activity)
            return self._take(done.page)

    async def _send(self, request: requests.Request[R]) -> R:
        async with self._lock:
            return await (await self._open()).send(request)

    async def _query(self, method: Callable[..., Awaitable[R]], **arguments: Any) -> R:
        request = requests.QuerySession.model_validate({"method": method.__name__, "arguments": arguments})
        result: R = await self._send(request)
        return result

    async def _open(self) -> Link:
        if self._is_closed:
            raise BrowserError(SESSION_CLOSED.message)
        if self._link is None:
            agent_info = _agent_info(self._name, self.options)
            window = await WindowLink.find(agent_info, self._on_heartbeat) if self._wants_window else None
            link = window or LocalLink(
                Workbench(agent_info.bench_options, store=self._store, cdp_url=self._cdp_url)
            )
            try:
                self.run_id = await link.send(requests.Begin(goal=self._goal))
            except BaseException:
                await link.close()
                raise
            self._link, self.in_window = link, window is not None
        return self._link

    async def _close(self, error: str | None) -> None:
        async with self._lock:
            link, self._link, self._is_closed = self._link, None, True
            if link:
                unspent = sum((call.usage for call in self._calls), Usage())
                try:
                    with suppress(LinkError):  # A window that has gone has nothing left to close.
                        await link.send(requests.End(error=error, unspent=unspent))
                finally:
                    await link.close()

    def _on_heartbeat(self, waiting: str | None) -> None:
        self.waiting = waiting
        self._held.close()
        if waiting:
            self._held.enter_context(self._limits.paused())

    def _take(self, page: Snapshot) -> Snapshot:
        left_out = ("dom",) if self.options.include_screenshot else ("dom", "screenshot")
        self.snapshot = page.model_copy(update=dict.fromkeys(left_out))
        return self.snapshot

    def _failed(self, failure: Failure) -> Snapshot:
        return self._take(self.snapshot.with_result(failure))


attach = AttachedSession


def _agent_info(name: str, options: BrowserSessionOptions) -> requests.AgentInfo:
    """Return what the window needs to know of the agent.

    A window has neither the agent's working folder nor its environment.
    """
    paths = {key: value.absolute() for key, value in options if isinstance(value, Path)}
    secrets = named_secrets(os.environ)
    return requests.AgentInfo(
        name=name, options=options.model_copy(update=paths), secrets=secrets | options.secrets
    )


def _from_here(operation: BrowserOperation, options: BrowserSessionOptions) -> BrowserOperation:
    if operation.type is not OperationType.UPLOAD or options.upload_folder:
        return operation
    paths = tuple(name if name.startswith("~") else str(Path(name).absolute()) for name in operation.files)
    return operation.model_copy(
        update={"values": paths} if operation.chooses_several else {"value": paths[0]}
    )


def _joined(earlier: Activity, later: Activity) -> Activity:
    console, sent = (*earlier.console, *later.console), (*earlier.requests, *later.requests)
    dropped = earlier.dropped + later.dropped + sum(len(each[:-_ACTIVITY_KEPT]) for each in (console, sent))
    return Activity(
        console=_latest(console, lambda entry: entry.level in ERROR_LEVELS),
        requests=_latest(sent, lambda entry: entry.failed),
        dropped=dropped,
    )


def _latest(entries: tuple[R, ...], is_failure: Callable[[R], bool]) -> tuple[R, ...]:
    """Failures are the last to go."""
    by_worth = sorted(range(len(entries)), key=lambda at: is_failure(entries[at]))
    return tuple(entries[at] for at in sorted(by_worth[-_ACTIVITY_KEPT:]))
