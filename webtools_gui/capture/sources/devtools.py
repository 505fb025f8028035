"""A program's input, read from the commands that its DevTools client sends to Chromium."""

import asyncio
import itertools
import json
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from webtools_gui.browser.devtools_client import Peer
from webtools_gui.capture import events, script_text
from webtools_gui.capture.events import ScriptEffect
from webtools_gui.capture.messages import InterceptDecision, InterceptResponse
from webtools_gui.capture.reporting.reporter import Reporter
from webtools_gui.capture.sources import scripts
from webtools_gui.capture.sources.sharing import attachment_in, id_of, session_of
from webtools_gui.exchange.playwright.selectors import target_of
from webtools_gui.files import resource_text
from webtools_gui.model.emulation import Emulation
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.operation import (
    BrowserOperation,
    Button,
    Modifier,
    OperationType,
    Place,
    setting_headers,
)
from webtools_gui.model.program import ActionTarget, ProgramCall
from webtools_gui.waiting import first_of

Command = dict[str, Any]

_FIRST_ID = 2_000_000_000
_MODIFIERS = {2: Modifier.CONTROL, 1: Modifier.ALT, 4: Modifier.META, 8: Modifier.SHIFT}
_ANSWER_SECONDS = 2
_SCRIPTS = ("Runtime.callFunctionOn", "Runtime.evaluate")
_PLAIN = {
    "Page.reload": OperationType.RELOAD,
    "Page.close": OperationType.CLOSE_TAB,
    "Target.closeTarget": OperationType.CLOSE_TAB,
}
_UNREPEATABLE = {
    **dict.fromkeys(("Network.setCookie", "Network.setCookies", "Storage.setCookies"), "It added cookies"),
    "Page.setDocumentContent": "It replaced the page's content",
    "Emulation.setGeolocationOverride": "It set the geolocation",
}
_EMULATED = {
    "Emulation.setTouchEmulationEnabled": ("has_touch", "enabled"),
    "Emulation.setTimezoneOverride": ("timezone_id", "timezoneId"),
    "Emulation.setLocaleOverride": ("locale", "locale"),
    "Emulation.setUserAgentOverride": ("user_agent", "userAgent"),
    "Network.setUserAgentOverride": ("user_agent", "userAgent"),
}


class DevToolsSource:
    """Commands that may act keep their order. Others pass at once, as the page may need them meanwhile."""

    def __init__(
        self,
        program: Peer,
        browser: Peer,
        find_reporter: Callable[..., Reporter],
        watch_url: str,
        tab: str = "",
    ) -> None:
        """`find_reporter` returns the current run. `tab` is set if the connection is a page's own."""
        self._program = program
        self._browser = browser
        self._find_reporter = find_reporter
        self._watch_url = watch_url
        self._queue: asyncio.Queue[Command] = asyncio.Queue()
        self._ids = itertools.count(_FIRST_ID)
        self._on_reply: dict[tuple[str | None, int], Callable[[Command], object]] = {}
        self._tabs: dict[str | None, str] = {None: tab}
        """By session."""
        self._headers: str | None = None
        self._size: tuple[int, int] | None = None
        self._readers: dict[str, Callable[[Command], Awaitable[events.Input | None]]] = {
            "Page.navigate": self._navigate,
            "Target.createTarget": self._navigate,
            "Page.navigateToHistoryEntry": self._travel,
            "Page.handleJavaScriptDialog": self._answer_dialog,
            "Input.dispatchMouseEvent": self._mouse,
            "Input.dispatchTouchEvent": self._touch,
            "Input.synthesizeTapGesture": self._tap,
            "Input.synthesizeScrollGesture": self._wheel,
            "Input.dispatchKeyEvent": self._key,
            "Input.insertText": self._key,
            "DOM.setFileInputFiles": self._upload,
            "Emulation.setDeviceMetricsOverride": self._resize,
            "Browser.setContentsSize": self._resize_window,
            "Network.setExtraHTTPHeaders": self._set_headers,
            "Browser.close": self._close,
            "Target.disposeBrowserContext": self._close,
            **dict.fromkeys((*_PLAIN, *_UNREPEATABLE), self._plain),
            **dict.fromkeys(_SCRIPTS, self._script),
        }

    @property
    def _reporter(self) -> Reporter:
        return self._find_reporter(acts=False)

    async def run(self) -> None:
        try:
            await first_of(self._from_program(), self._from_browser(), self._read_queue())
        finally:
            await self._program.close()

    async def _from_program(self) -> None:
        is_watched = False
        async for message in self._program:
            if not is_watched:  # Not sooner: some clients connect only to see whether the browser is up.
                is_watched = True
                self._reporter.watch(self._watch_url)
            command = {"method": "", "params": {}} | json.loads(message)
            self._note_setting(method := command["method"], command["params"] or {})
            if method in self._readers and (method not in _SCRIPTS or scripts.may_act(message)):
                self._queue.put_nowait(command)
                continue
            if method in _SCRIPTS or method == "DOM.focus":
                self._reporter.note(events.PageUsed(self._tab_of(command)))
            await self._browser.send(message)
        await self._queue.join()

    async def _from_browser(self) -> None:
        async for message in self._browser:
            number, session = id_of(message), session_of(message)
            if number is not None and (hear := self._on_reply.pop((session, number), None)):
                hear(json.loads(message))
            elif attached := attachment_in(message):
                target = attached["targetInfo"]
                is_page = target["type"] == "page"
                self._tabs[attached["sessionId"]] = (
                    target["targetId"] if is_page else self._tabs.get(session, "")
                )
            if number is None or number < _FIRST_ID:
                await self._program.send(message)

    async def _read_queue(self) -> None:
        while True:
            command, event = await self._queue.get(), None
            with suppress(ValidationError):  # The browser is the one to refuse it.
                event = await self._readers[command["method"]](command)
            await self._send_on(command, event)
            self._queue.task_done()

    async def _send_on(self, command: Command, event: events.Input | None) -> None:
        """Send a command to the browser, or answer it in the browser's place."""
        reporter = self._find_reporter(acts=event is not None)
        response = await reporter.intercept(event) if event else InterceptResponse()
        decision, head = (
            response.decision,
            {key: command[key] for key in ("id", "sessionId") if key in command},
        )

        def note_reply(reply: Command) -> None:
            error = reply.get("error", {}).get("message")
            failure = Failure(error) if error else None
            if unreached := reply.get("result", {}).get("errorText"):
                failure = Failure(
                    f"Could not open {command['params']['url']}: {unreached}", FailureKind.NETWORK
                )
            reporter.note(events.Returned(event and event.id, time.monotonic(), failure))

        if decision is InterceptDecision.GO:
            command["params"] |= {"url": response.url} if response.url else {}
            if event:
                self._on_reply[command.get("sessionId"), command["id"]] = note_reply
            await self._browser.send(json.dumps(command))
            return
        note_reply({})
        # After a navigation the program waits for the page, or needs the tab.
        if decision is InterceptDecision.SKIP and "url" not in command["params"]:
            result = {"result": {"type": "undefined"}} if command["method"] in _SCRIPTS else {}
            await self._program.send(json.dumps(head | {"result": result}))
        else:
            await self._program.send(
                json.dumps(head | {"error": {"code": -32000, "message": response.message}})
            )

    def _note_setting(self, method: str, params: dict[str, Any]) -> None:
        if method == "Fetch.continueWithAuth" and (answer := params.get("authChallengeResponse", {})).get(
            "password"
        ):
            self._reporter.logins.give_login(answer, was_asked=True)
        elif method in _EMULATED:
            name, key = _EMULATED[method]
            self._emulate(**{name: params.get(key)})
        elif method == "Emulation.setEmulatedMedia":
            features = {each.get("name"): each.get("value") for each in params.get("features") or ()}
            self._emulate(color_scheme=features.get("prefers-color-scheme"))

    def _emulate(self, **given: Any) -> None:
        with suppress(ValidationError):
            given = {name: value for name, value in given.items() if value}
            self._reporter.emulation = Emulation.model_validate(self._reporter.emulation.options | given)

    async def _navigate(self, command: Command) -> events.Input | None:
        url, is_new_tab = command["params"].get("url", ""), command["method"] == "Target.createTarget"
        if url.partition("#")[0] in ("", "about:blank") and (
            is_new_tab or not self._reporter.actions
        ):  # Some clients begin so.
            return None
        return self._command(
            command, OperationType.NEW_TAB if is_new_tab else OperationType.NAVIGATE, value=url
        )

    async def _travel(self, command: Command) -> events.Input:
        history = await self._ask(command, "Page.getNavigationHistory")
        earlier = [entry["id"] for entry in history.get("entries", ())][: history.get("currentIndex", 0)]
        is_back = command["params"].get("entryId") in earlier
        return self._command(command, OperationType.BACK if is_back else OperationType.FORWARD)

    async def _plain(self, command: Command) -> events.Input | None:
        if (method := command["method"]) in _PLAIN:
            return self._command(command, _PLAIN[method])
        has_effect = command["params"].get("cookies", True)
        return (
            self._command(command, OperationType.UNREPEATABLE, value=_UNREPEATABLE[method])
            if has_effect
            else None
        )

    async def _answer_dialog(self, command: Command) -> events.Input:
        params = command["params"]
        return events.DialogAnswer(
            accepts=bool(params.get("accept")), text=params.get("promptText"), **self._common(command)
        )

    async def _set_headers(self, command: Command) -> events.Input | None:
        """A client repeats them for each tab and frame."""
        operation, earlier = setting_headers((command["params"].get("headers") or {}).items()), self._headers
        self._headers = operation.value
        return (
            None
            if operation.value == earlier
            else events.Command(operation=operation, **self._common(command))
        )

    async def _close(self, command: Command) -> None:
        await self._reporter.finish()

    async def _resize_window(self, command: Command) -> events.Input | None:
        size = command["params"].get("width", 0), command["params"].get("height", 0)
        return self._command(command, OperationType.RESIZE, size=size) if all(size) else None

    async def _resize(self, command: Command) -> events.Input | None:
        params, earlier = command["params"], self._size or self._reporter.viewport
        if not all(size := (params.get("width", 0), params.get("height", 0))):
            return None
        self._size, scale = size, params.get("deviceScaleFactor")
        if earlier is None or not self._reporter.actions:  # Some clients set it after their first address.
            self._reporter.viewport = size
            self._emulate(is_mobile=params.get("mobile"), device_scale_factor=scale != 1 and scale)
            return None
        return None if size == earlier else self._command(command, OperationType.RESIZE, size=size)

    async def _wheel(self, command: Command) -> events.Input | None:
        params = command["params"]
        delta = [params.get(f"delta{axis.upper()}") or -params.get(f"{axis}Distance", 0) for axis in "xy"]
        point = {"x": params.get("x", 0), "y": params.get("y", 0)}
        return self._command(command, OperationType.WHEEL, delta=delta, **point) if any(delta) else None

    async def _upload(self, command: Command) -> events.Input:
        params = command["params"]
        node = {key: params[key] for key in ("nodeId", "backendNodeId") if key in params}
        handle = params.get("objectId") or (await self._ask(command, "DOM.resolveNode", node)).get(
            "object", {}
        ).get("objectId")
        paths = params.get("files", [])
        files = {"value": paths[0]} if len(paths) == 1 else {"values": paths}
        return self._command(command, OperationType.UPLOAD, await self._element(command, handle), **files)

    async def _mouse(self, command: Command) -> events.Input | None:
        params, common = command["params"], self._common(command)
        point = params.get("x", 0), params.get("y", 0)
        match params.get("type"):
            case "mouseWheel":
                return await self._wheel(command)
            case "mousePressed":
                button = Button(params["button"]) if params.get("button") in list(Button) else Button.LEFT
                clicks = params.get("clickCount", 1)
                return events.MouseDown(
                    point=point, button=button, clicks=clicks, modifiers=_modifiers(params), **common
                )
            case "mouseReleased":
                return events.MouseUp(point=point, **common)
        return events.MouseMove(place=Place(x=point[0], y=point[1]), **common)

    async def _touch(self, command: Command) -> events.Input | None:
        params, common = command["params"], self._common(command)
        point = next(((each["x"], each["y"]) for each in params.get("touchPoints") or ()), None)
        if params.get("type") in ("touchEnd", "touchCancel") or point is None:
            return events.MouseUp(**common)
        is_start = params.get("type") == "touchStart"
        return (
            events.MouseDown(point=point, touch=True, **common)
            if is_start
            else events.MouseMove(place=Place(x=point[0], y=point[1]), **common)
        )

    async def _tap(self, command: Command) -> events.Input:
        params = command["params"]
        return self._command(command, OperationType.CLICK, x=params.get("x"), y=params.get("y"), touch=True)

    async def _key(self, command: Command) -> events.Input | None:
        """A modifier is no event, since each command names those that are held."""
        params, common = command["params"], self._common(command)
        kind, text, key = params.get("type", "char"), params.get("text", ""), params.get("key", "")
        is_letter = not params.get("modifiers", 0) & 7 and (text.isprintable() if text else len(key) == 1)
        if key in _MODIFIERS.values():
            return None
        if kind == "keyUp" or (kind == "char" and not is_letter and command["method"] != "Input.insertText"):
            return events.KeyUp(key=key or text if kind == "keyUp" else "", **common)
        if is_letter or command["method"] == "Input.insertText":
            return events.Text(text=text, **common)
        return (
            events.KeyDown(key=key or text, modifiers=_modifiers(params), **common) if key or text else None
        )

    async def _script(self, command: Command) -> events.Input | None:
        params = command["params"]
        script = params.get("functionDeclaration") or params.get("expression", "")
        handles = [params.get("objectId"), *(each.get("objectId") for each in params.get("arguments", ()))]
        element = await self._element(command, next(filter(None, handles), None))
        kind = scripts.operation_on(script, element) if element else None
        if kind is OperationType.TYPE:
            return events.Text(text="", replaces=True, **self._common(command, element))
        if kind:
            return self._command(command, kind, element, value="" if kind is OperationType.SELECT else None)
        effect = script_text.effect_of(script) if scripts.is_programs_own(script) else None
        if (
            not effect
            and not (element and element["takes_text"])
            and scripts.SENDS_INPUT.search(json.dumps(params))
        ):
            effect = ScriptEffect.UNKNOWN
        if effect:
            return events.Command(
                operation=script_text.as_operation(script), script=effect, **self._common(command)
            )
        self._reporter.note(events.PageUsed(self._tab_of(command)))
        return None

    async def _element(self, command: Command, handle: str | None) -> dict[str, Any] | None:
        if handle is None:
            return None
        function = f"function () {{ return ({resource_text('hooks/element.js')}\n)(this) }}"
        asked = {"objectId": handle, "functionDeclaration": function, "returnByValue": True}
        found = (await self._ask(command, "Runtime.callFunctionOn", asked)).get("result", {}).get("value")
        return dict(json.loads(found)) if found else None

    def _tab_of(self, command: Command) -> str:
        return str((command["params"] or {}).get("targetId") or self._tabs.get(command.get("sessionId"), ""))

    def _common(self, command: Command, element: dict[str, Any] | None = None) -> dict[str, Any]:
        """Return the fields that every `Input` has."""
        place = {key: element[key] for key in ("selector", "frame_url")} if element else {}
        return {
            "id": (self, command.get("sessionId"), command["id"]),
            "time": time.monotonic(),
            "tab": self._tab_of(command),
            "target": ActionTarget(browser=self._watch_url, tab_id=self._tab_of(command), **place),
            "call": ProgramCall(method=command["method"]),
        }

    def _command(
        self, command: Command, kind: OperationType, element: dict[str, Any] | None = None, **fields: Any
    ) -> events.Command:
        operation = BrowserOperation(
            type=kind, target=target_of(element["selector"]) if element else None, **fields
        )
        return events.Command(operation=operation, **self._common(command, element))

    async def _ask(
        self, beside: Command, method: str, params: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        """Send a command of our own in the session of another. A failure returns nothing."""
        answer: asyncio.Queue[Command] = asyncio.Queue()
        number, session = next(self._ids), beside.get("sessionId")
        self._on_reply[session, number] = answer.put_nowait
        command = {"id": number, "method": method, "params": params or {}}
        await self._browser.send(json.dumps(command | ({"sessionId": session} if session else {})))
        try:
            return dict((await asyncio.wait_for(answer.get(), _ANSWER_SECONDS)).get("result", {}))
        except TimeoutError:
            return {}


def _modifiers(params: dict[str, Any]) -> tuple[Modifier, ...]:
    return tuple(name for bit, name in _MODIFIERS.items() if params.get("modifiers", 0) & bit)
