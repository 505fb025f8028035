"""The calls of a Playwright client, as the hook in its driver reports them."""

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from webtools_gui.browser.devtools_client import Peer
from webtools_gui.capture.attribution import Caller
from webtools_gui.capture.events import Command, Input, PageUsed, Returned
from webtools_gui.capture.messages import InterceptDecision, InterceptResponse
from webtools_gui.capture.reporting.reporter import Reporter
from webtools_gui.capture.reporting.runs import ProgramRuns
from webtools_gui.capture.script_text import unrepeatable
from webtools_gui.exchange.playwright.calls import code_around, failure_of_call, whole_error
from webtools_gui.exchange.playwright.headers import HeadersInForce
from webtools_gui.exchange.playwright.inputs import ACTING, check_of, emulation_of, input_of
from webtools_gui.exchange.playwright.selectors import spell_locator
from webtools_gui.files import read_source
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.operation import BrowserOperation
from webtools_gui.model.program import ActionTarget, ProgramCall
from webtools_gui.model.text import shorten
from webtools_gui.model.verdict import Judgement, Verdict

REPORTED_METHODS = sorted({*ACTING, "focus"})

_LONGEST_REASON = 300
_NO_REQUESTS = "WebTools: an offline replay has no answers for page.request"
_source_of = lru_cache(maxsize=32)(read_source)

Call = dict[str, Any]
"""See `describe` in resources/hooks/driver.cjs."""


class DriverSource:
    def __init__(
        self, hook: Peer, runs: ProgramRuns, watch: Callable[[str, str, str], str], *, is_offline: bool
    ) -> None:
        """`watch` takes a browser's name, a run's key and a context's id, and returns an address."""
        self._hook = hook
        self._runs = runs
        self._watch = watch
        self._is_offline = is_offline
        self._contexts: set[str] = set()
        self._reporters: dict[int, Reporter] = {}
        """Of the calls that are under way."""
        self._used: set[Reporter] = set()
        self._headers: defaultdict[Reporter, HeadersInForce] = defaultdict(HeadersInForce)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            tasks = set()
            async for message in self._hook:
                tasks.add(task := group.create_task(self._answer(json.loads(message))))
                task.add_done_callback(tasks.discard)
            for task in tasks:
                task.cancel()
        for context in self._contexts:
            self._runs.context_closed((self, context))

    async def _answer(self, message: dict[str, Any]) -> None:
        """Nothing is awaited before an event is handed on, so that they keep their order."""
        call, response = message.get("call"), InterceptResponse()
        if "secrets" in message:  # From webtools_hooks/browser_use.py.
            self._runs.give_secrets((name, value) for name, value in message["secrets"])
        elif "killing" in message:
            await self._runs.finish()
        elif "test" in message:
            await self._note_test(message["test"], tuple(message["caller"]))
        elif "opened" in message:
            self._reporter_for(message["opened"], acts=False)
        elif "closed" in message:
            self._contexts.discard(message["closed"])
            self._runs.context_closed((self, message["closed"]))
        elif call is None:  # The client has left, and the driver is about to close its browsers.
            await asyncio.gather(*(each.finish() for each in self._used))
        elif "log" in message:
            await self._after(call, message["error"], message["log"])
        else:
            response = await self._before(call)
        if "id" in message:
            await self._hook.send(json.dumps({"id": message["id"], **response.model_dump(mode="json")}))

    async def _note_test(self, test: dict[str, Any], process: Caller) -> None:
        """A test has `passed` once it has ended. That is None if it was skipped."""
        if "passed" not in test:
            self._runs.begin_test(process, test["name"])
            return
        judgement = {True: Judgement.PASSED, False: Judgement.FAILED, None: Judgement.SKIPPED}[test["passed"]]
        reason = shorten(whole_error(test["reason"], []).strip().partition("\n")[0], _LONGEST_REASON)
        verdict = Verdict(judgement=judgement, reason=reason, seconds=test["seconds"], is_tests=True)
        await self._runs.end_test(process, verdict)

    def _reporter_for(self, call: Call, *, acts: bool = True) -> Reporter:
        self._contexts.add(call["context"])
        reporter = self._runs.reporter_for((self, call["context"]), tuple(call["caller"]), acts=acts)
        if acts:
            self._used.add(reporter)
            for login in call["logins"]:
                reporter.logins.give_login(login)
        return reporter

    async def _before(self, call: Call) -> InterceptResponse:
        if call["method"] == "close" and call["type"] == "Browser":
            await self._runs.finish(self._watch(call["browser"], "", ""))
            return InterceptResponse()
        if call["method"] == "close" and call["type"] != "Page":
            await self._reporter_for(call, acts=False).finish()
            return InterceptResponse()
        self._reporters[call["id"]] = reporter = self._reporter_for(call)
        self._note_context(call, reporter)
        base_url = call["options"].get("baseURL", "")
        headers, where = self._headers[reporter], (call["context"], call["page"])
        event: Input | None
        if call["method"] == "setExtraHTTPHeaders":
            headers.give(*where, call["params"]["headers"])
            event = Command(operation=headers.step_for(*where), **self._common(call, reporter))
        else:
            event = input_of(call["method"], call["params"], base_url, **self._common(call, reporter))
            if event and call["method"] != "close" and (change := headers.change_for(*where)):
                self._note_done(change, call, reporter)
        if event is None:
            reporter.note(PageUsed(self._tab_of(call)))
            return InterceptResponse()
        response = await reporter.intercept(event)
        if self._is_offline and call["method"] == "fetch":  # It leaves from the driver, past the browser.
            self._reporters.pop(call["id"]).note(Returned(event.id, time.monotonic(), Failure(_NO_REQUESTS)))
            return InterceptResponse(decision=InterceptDecision.FAIL, message=_NO_REQUESTS)
        if response.decision is not InterceptDecision.GO:
            self._reporters.pop(call["id"]).note(Returned(event.id, time.monotonic()))
        return response

    async def _after(self, call: Call, error: str | None, log: list[str]) -> None:
        failure = None if error is None else failure_of_call(error, log, has_selector=bool(call["selector"]))
        if call["method"] not in REPORTED_METHODS and not (failure and failure.kind is FailureKind.CLOSED):
            self._reporters[call["id"]] = checker = self._reporter_for(call)
            self._note_context(call, checker)
            check = check_of(
                call["method"], call["params"], call["selector"], call["options"].get("baseURL", "")
            )
            common = self._common(call, checker)
            common["time"] -= call["seconds"]
            await checker.intercept(Command(operation=check, has_happened=True, **common))
        if reporter := self._reporters.pop(call["id"], None):
            whole = whole_error(error, log) if error else ""
            reporter.note(Returned((self, call["id"]), time.monotonic(), failure, whole))

    def _note_context(self, call: Call, reporter: Reporter) -> None:
        """A run has the setting of its first context."""
        if (self, call["context"]) in reporter.contexts:
            return
        options = call["options"]
        if not reporter.contexts:
            size = options.get("viewport")
            reporter.viewport = (size["width"], size["height"]) if size else None
            reporter.emulation = emulation_of(options)
        reporter.contexts.add((self, call["context"]))
        unkept = {
            "It began with a saved login": options.get("storageState"),
            "It set the geolocation": options.get("geolocation"),
            "It began with the network off": options.get("offline"),
            "It used another context, with another device or region": emulation_of(options)
            != reporter.emulation,
        }
        operations = [unrepeatable(words) for words, is_so in unkept.items() if is_so]
        (headers := self._headers[reporter]).give(call["context"], "", options.get("extraHTTPHeaders", ()))
        for operation in filter(None, [*operations, headers.change_for(call["context"], "")]):
            self._note_done(operation, call, reporter)

    def _note_done(self, operation: BrowserOperation, call: Call, reporter: Reporter) -> None:
        """Add a step that `call` implies, before its own."""
        common = self._common(call, reporter)
        common["id"] = self, operation.value
        reporter.note(Command(operation=operation, has_happened=True, **common))
        reporter.note(Returned(common["id"]))

    def _common(self, call: Call, reporter: Reporter) -> dict[str, Any]:
        """Return the fields that every `Input` has."""
        params, file, line = call["params"], call["location"].get("file", ""), call["location"].get("line", 0)
        target = ActionTarget(
            browser=self._watch(call["browser"], reporter.key, call["tab"].get("browserContextId", "")),
            tab_id=call["tab"].get("targetId", ""),
            frame_url=call["frame_url"],
            selector=call["selector"],
            end_selector=params["target"] if call["method"] == "dragAndDrop" else "",
            is_strict=bool(params.get("strict") or call["method"] == "expect"),
            is_ref=call["selector"] != call["written_selector"],
        )
        described = ProgramCall(
            method=call["method"],
            locator=spell_locator(call["written_selector"], as_python=call["is_python"]),
            file=file,
            line=line,
            **(code_around(source, line) if (source := _source_of(file)) else {}),
        )
        known = Input(
            id=(self, call["id"]),
            time=time.monotonic(),
            tab=self._tab_of(call),
            target=target,
            call=described,
        )
        return dict(vars(known))

    def _tab_of(self, call: Call) -> str:
        return f"{call['browser']} {call['page']}"
