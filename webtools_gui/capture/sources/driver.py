"""The calls of a Playwright client, as the hook in its driver reports them."""

import asyncio
import json
import time
from functools import lru_cache
from typing import Any

from webtools_gui.capture.events import Command, Input, PageUsed, Returned
from webtools_gui.capture.messages import InterceptDecision, InterceptResponse
from webtools_gui.capture.reporting.reporter import Reporter
from webtools_gui.capture.script_text import unrepeatable
from webtools_gui.capture.sources.devtools_transports import Peer
from webtools_gui.exchange.playwright.calls import code_around, failure_of_call, whole_error
from webtools_gui.exchange.playwright.inputs import ACTING, check_of, emulation_of, input_of
from webtools_gui.exchange.playwright.selectors import spell_locator
from webtools_gui.files import read_source
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.program import ActionTarget, ProgramCall

REPORTED_METHODS = sorted({*ACTING, "focus"})

_source_of = lru_cache(maxsize=32)(read_source)

Call = dict[str, Any]
"""See `describe` in resources/hooks/driver.cjs."""


class DriverSource:
    def __init__(self, hook: Peer, reporter: Reporter, watch_url: str) -> None:
        """`watch_url` is followed by a browser's name."""
        self._hook = hook
        self._reporter = reporter
        self._watch_url = watch_url
        self._contexts: set[str] = set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            tasks = set()
            async for message in self._hook:
                tasks.add(task := group.create_task(self._answer(json.loads(message))))
                task.add_done_callback(tasks.discard)
            for task in tasks:
                task.cancel()

    async def _answer(self, message: dict[str, Any]) -> None:
        """Nothing is awaited before an event is handed on, so that they keep their order."""
        call, response = message.get("call"), InterceptResponse()
        for login in message.get("logins", ()):
            self._reporter.logins.give_login(login)
        for header in message.get("headers", ()):
            self._reporter.logins.give_headers({header["name"]: header["value"]})
        if "secrets" in message:  # From webtools_hooks/browser_use.py.
            self._reporter.logins.give_secrets(message["secrets"])
        elif call is None:  # The client has left, and the driver is about to close its browsers.
            await self._reporter.finish()
        elif "log" in message:
            await self._after(call, message["error"], message["log"])
        else:
            response = await self._before(call)
        if "id" in message:
            await self._hook.send(json.dumps({"id": message["id"], **response.model_dump(mode="json")}))

    async def _before(self, call: Call) -> InterceptResponse:
        if call["method"] == "close" and call["type"] != "Page":
            await self._reporter.finish()
            return InterceptResponse()
        self._note_context(call)
        event = input_of(
            call["method"], call["params"], call["options"].get("baseURL", ""), **self._common(call)
        )
        if event is None:
            self._reporter.note(PageUsed(self._tab_of(call)))
            return InterceptResponse()
        response = await self._reporter.intercept(event)
        if response.decision is not InterceptDecision.GO:
            self._reporter.note(Returned(event.id, time.monotonic()))
        return response

    async def _after(self, call: Call, error: str | None, log: list[str]) -> None:
        failure = None if error is None else failure_of_call(error, log, has_selector=bool(call["selector"]))
        common = self._common(call)
        if call["method"] not in REPORTED_METHODS and not (failure and failure.kind is FailureKind.CLOSED):
            check = check_of(
                call["method"], call["params"], call["selector"], call["options"].get("baseURL", "")
            )
            common["time"] -= call["seconds"]
            await self._reporter.intercept(Command(operation=check, has_happened=True, **common))
        self._reporter.note(
            Returned(common["id"], time.monotonic(), failure, whole_error(error, log) if error else "")
        )

    def _note_context(self, call: Call) -> None:
        """A run has the setting of its first context."""
        if call["context"] in self._contexts:
            return
        options = call["options"]
        if not self._contexts:
            size = options.get("viewport")
            self._reporter.viewport = (size["width"], size["height"]) if size else None
            self._reporter.emulation = emulation_of(options)
        self._contexts.add(call["context"])
        unkept = {
            "It began with a saved login": options.get("storageState"),
            "It set the geolocation": options.get("geolocation"),
            "It began with the network off": options.get("offline"),
            "It used another context, with another device or region": emulation_of(options)
            != self._reporter.emulation,
        }
        for description in (words for words, is_so in unkept.items() if is_so):
            common = self._common(call)
            common["id"] = self, description
            self._reporter.note(Command(operation=unrepeatable(description), has_happened=True, **common))
            self._reporter.note(Returned(common["id"]))

    def _common(self, call: Call) -> dict[str, Any]:
        """Return the fields that every `Input` has."""
        params, file, line = call["params"], call["location"].get("file", ""), call["location"].get("line", 0)
        target = ActionTarget(
            browser=self._watch_url + call["browser"],
            tab_url=call["tab_url"],
            newer_twins=call["newer_twins"],
            frame_url=call["frame_url"],
            selector=call["selector"],
            end_selector=params["target"] if call["method"] == "dragAndDrop" else "",
            is_strict=bool(params.get("strict") or call["method"] == "expect"),
        )
        described = ProgramCall(
            method=call["method"],
            locator=spell_locator(call["selector"], as_python=file.endswith(".py")),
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
