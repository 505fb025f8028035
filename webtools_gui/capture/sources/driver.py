"""The driver tap: the calls of a Playwright client, as the hook in its driver tells of them."""

import asyncio
import json
import re
from functools import lru_cache
from typing import Any

from webtools_gui.capture.messages import ActionResult, InterceptDecision, InterceptResponse, PendingAction
from webtools_gui.capture.program.reporter import Reporter
from webtools_gui.capture.sources.peers import Peer
from webtools_gui.capture.sources.strokes import Stroke
from webtools_gui.exchange.playwright.calls import (
    ACTING,
    code_around,
    failed_read_keys,
    failure_of_call,
    operation_keys,
)
from webtools_gui.exchange.playwright.selectors import spell_locator, target_of
from webtools_gui.files import read_source
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.program import ActionTarget, ProgramCall
from webtools_gui.model.target import DialogPart

_ANSWERS = {"accept": DialogPart.ACCEPT, "dismiss": DialogPart.DISMISS}
TOLD_METHODS = sorted(
    {*ACTING, *_ANSWERS, "mouseDown", "mouseUp", "keyboardDown", "close", "evaluateExpression"}
)
_NEED_NO_SHOWING = ("setInputFiles", "dispatchEvent", "press", "type")
_MODIFIER = re.compile("Shift|Control|Alt|Meta")
_source_of = lru_cache(maxsize=32)(read_source)
_A_DAY_MS = 86_400_000

Call = dict[str, Any]
"""See `describe` in resources/hooks/driver.cjs."""


class DriverTap:
    def __init__(self, hook: Peer, reporter: Reporter, watch_url: str) -> None:
        """`watch_url` is followed by a browser's name."""
        self._hook = hook
        self._reporter = reporter
        self._watch_url = watch_url
        self._pointer: ActionTarget | None = None
        self._stroke: Stroke | None = None
        self._typed: dict[int, str] = {}

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            tasks = set()
            async for message in self._hook:
                tasks.add(task := group.create_task(self._answer(json.loads(message))))
                task.add_done_callback(tasks.discard)
            for task in tasks:
                task.cancel()

    async def _answer(self, message: dict[str, Any]) -> None:
        call, clearance = message.get("call"), InterceptResponse()
        for login in message.get("logins", ()):
            self._reporter.logins.give_login(login)
        for header in message.get("headers", ()):
            self._reporter.logins.give_headers({header["name"]: header["value"]})
        if "secrets" in message:  # From webtools_hooks/browser_use.py.
            self._reporter.logins.give_secrets(message["secrets"])
        elif call is None:  # The client has left, and the driver is about to close its browsers.
            await self._reporter.finish()
        elif "log" not in message:
            clearance = await self._before(call)
        else:
            await self._after(call, message["step"], message["error"], message["log"])
        await self._hook.send(json.dumps({"id": message["id"], **clearance.model_dump(mode="json")}))

    async def _before(self, call: Call) -> InterceptResponse:
        method, params, aim = call["method"], call["params"], self._aim_of(call)
        if method == "close":
            if call["type"] != "Page":
                await self._reporter.finish()
                return InterceptResponse()
            return await self._announce(call, {"Type": "CloseTab"}, aim)
        if method == "evaluateExpression":
            await self._reporter.begin_script(aim, await _described(call))
            return InterceptResponse()
        if method in _ANSWERS:
            return await self._announce(
                call, {"Type": "Click"}, aim.model_copy(update={"dialog": _ANSWERS[method]})
            )
        if (stroke := self._stroke) and stroke.is_down and method in ("mouseMove", "hover", "mouseUp"):
            stroke.is_down = method != "mouseUp"
            if aim.point or aim.selector:
                stroke.path.append(
                    {"X": aim.point[0], "Y": aim.point[1]}
                    if aim.point
                    else {"Target": target_of(aim.selector)}
                )
            return stroke.clearance.model_copy(update={"waited": 0})
        if method == "mouseDown" and self._pointer:
            keys = operation_keys("mouseClick", params) or {}
            self._stroke = Stroke(await self._announce(call, keys, self._pointer), self._pointer.point)
            return self._stroke.clearance
        if method == "keyboardDown" and not _MODIFIER.match(params["key"]):
            method = "keyboardPress"
        if (wanted := operation_keys(method, params)) is None:
            return InterceptResponse()
        if wanted["Type"] == "Press" and len(wanted["Value"]) == 1:
            wanted["Type"] = "Type"
        self._pointer = aim if wanted["Type"] in ("Hover", "Click") else self._pointer
        clearance = await self._announce(call, wanted, aim)
        if wanted["Type"] == "Type":
            self._typed = {clearance.step: self._typed.get(clearance.step, "") + wanted["Value"]}
        return clearance

    async def _after(self, call: Call, step: int | None, error: str | None, log: list[str]) -> None:
        """With no step, it was a read."""
        failure = None if error is None else failure_of_call(error, log, has_selector=bool(call["selector"]))
        if step is None:
            if failure and failure.kind is not FailureKind.CLOSED:
                await self._announce(
                    call, failed_read_keys(call["method"], call["params"]), self._aim_of(call), failure
                )
        elif call["method"] == "evaluateExpression":
            self._reporter.end_script()
        elif (
            (stroke := self._stroke)
            and stroke.clearance.step == step
            and stroke.clearance.ruling is InterceptDecision.GO
        ):
            if failure or not stroke.is_down:
                self._reporter.conclude(step, ActionResult(failure=failure, changes=stroke.changes()))
        else:
            changes = {"Value": self._typed[step]} if step in self._typed else {}
            self._reporter.conclude(step, ActionResult(failure=failure, changes=changes))

    async def _announce(
        self, call: Call, keys: dict[str, Any], aim: ActionTarget, failure: Failure | None = None
    ) -> InterceptResponse:
        params = call["params"]
        waits = not (failure or params.get("force") or call["method"] in _NEED_NO_SHOWING)
        intent = PendingAction(
            keys=keys,
            aim=aim,
            to=aim.model_copy(update={"selector": params["target"]}) if keys["Type"] == "Drag" else None,
            call=await _described(call),
            is_strict=bool(params.get("strict") or call["method"] == "expect"),
            patience=(call["timeout"] or _A_DAY_MS) / 1000 if waits and call["timeout"] is not None else 0,
            has_happened=failure is not None,
            failure=failure,
        )
        return await self._reporter.announce(intent)

    def _aim_of(self, call: Call) -> ActionTarget:
        params = call["params"]
        return ActionTarget(
            browser=self._watch_url + call["browser"],
            tab_url=call["tab_url"],
            newer_twins=call["newer_twins"],
            frame_url=call["frame_url"],
            selector=call["selector"],
            point=(params["x"], params["y"]) if "x" in params else None,
            is_at_focus=call["method"].startswith("keyboard"),
        )


async def _described(call: Call) -> ProgramCall:
    file, line = call["location"].get("file", ""), call["location"].get("line", 0)
    source = await asyncio.to_thread(_source_of, file)
    return ProgramCall(
        method=call["method"],
        locator=spell_locator(call["selector"], as_python=file.endswith(".py")),
        file=file,
        line=line,
        **(code_around(source, line) if source else {}),
    )
