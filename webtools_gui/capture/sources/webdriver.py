"""A program's input, read from the commands that its WebDriver client, such as Selenium, sends."""

import itertools
import json
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import aiohttp
from aiohttp import web
from yarl import URL

from webtools_gui.browser.devtools_client import Json
from webtools_gui.capture import events, script_text
from webtools_gui.capture.attribution import Caller
from webtools_gui.capture.messages import InterceptDecision, InterceptResponse
from webtools_gui.capture.reporting.runs import ProgramRuns
from webtools_gui.exchange.playwright.selectors import target_of
from webtools_gui.files import resource_text
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.operation import BrowserOperation, Button, Modifier, OperationType, Place
from webtools_gui.model.program import ActionTarget, ProgramCall
from webtools_gui.model_calls.relay import end_to_end

SESSION_PATH = r"^(?:/wd/hub)?/session(?:/([0-9a-f]{32})(/.*)?)?$"

_ELEMENT_KEY = "element-6066-11e4-a52e-4f735466cecf"
_PLAIN = {"/back": OperationType.BACK, "/forward": OperationType.FORWARD, "/refresh": OperationType.RELOAD}
_UNREPEATABLE = {"/cookie": "It added cookies", "/window/rect": "It resized the window"}
_MODIFIERS = {
    "\ue008": Modifier.SHIFT,
    "\ue009": Modifier.CONTROL,
    "\ue00a": Modifier.ALT,
    "\ue03d": Modifier.META,
}
_KEYS = {
    **dict(
        zip(
            "\ue003\ue004\ue006\ue007\ue00c\ue00d",
            ("Backspace", "Tab", "Enter", "Enter", "Escape", "Space"),
            strict=True,
        )
    ),
    **dict(
        zip("\ue00e\ue00f\ue010\ue011\ue017", ("PageUp", "PageDown", "End", "Home", "Delete"), strict=True)
    ),
    **dict(zip("\ue012\ue013\ue014\ue015", ("ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"), strict=True)),
    **{chr(0xE030 + number): f"F{number}" for number in range(1, 13)},
    **{sign: str(name) for sign, name in _MODIFIERS.items()},
}
_BUTTONS = (Button.LEFT, Button.MIDDLE, Button.RIGHT)
_FAILURES = {
    "element click intercepted": FailureKind.REFUSED,
    "element not interactable": FailureKind.REFUSED,
    "stale element reference": FailureKind.NOT_FOUND,
    "no such window": FailureKind.CLOSED,
    "timeout": FailureKind.TIMEOUT,
}
_OWN_READS = ("/* getAttribute */", "/* isDisplayed */", "/* findElements */")


@dataclass
class _Session:
    url: URL
    browser: str
    tab: str = ""
    has_acted: bool = False


class WebDriverSource:
    def __init__(
        self, client: aiohttp.ClientSession, runs: ProgramRuns, watch: Callable[[str], Awaitable[str]]
    ) -> None:
        """`watch` takes a browser's DevTools address, and returns the address at which we watch it."""
        self._client = client
        self._runs = runs
        self._watch = watch
        self._sessions: dict[str, _Session] = {}
        self._ids = itertools.count()
        self._prompt_text: str | None = None

    async def serve(self, request: web.Request, url: URL, caller: Caller) -> web.StreamResponse:
        """Pass a command on to the driver at `url`, or answer it in the driver's place."""
        if not (found := re.match(SESSION_PATH, url.path)):
            raise web.HTTPNotFound
        body, session, command = await request.read(), self._sessions.get(found[1]), found[2] or ""
        inputs: list[events.Input] = []
        if session and request.method == "DELETE" and command in ("", "/window"):
            await self._runs.finish(session.browser)
            if not command:
                self._runs.context_closed(found[1])
        elif session and request.method == "POST":
            with suppress(ValueError, LookupError, TypeError):  # The driver is the one to refuse it.
                session.has_acted = bool(self._runs.reporter_for(found[1], caller, acts=False).actions)
                inputs = await self._inputs(session, command, json.loads(body))
        reporter = self._runs.reporter_for(found[1], caller) if inputs else None
        response = InterceptResponse()
        for each in inputs:
            if reporter and (answer := await reporter.intercept(each)) != InterceptResponse():
                response = answer
        body = json.dumps({"url": response.url}).encode() if response.url else body
        reply, failure = web.json_response({"value": None}), None
        try:
            if response.decision is InterceptDecision.FAIL:
                reply = web.json_response(
                    {"value": {"error": "unknown error", "message": response.message}}, status=500
                )
            elif response.decision is InterceptDecision.GO:
                headers = end_to_end(request.headers)
                async with self._client.request(
                    request.method, url, headers=headers, data=body or None
                ) as sent:
                    reply = web.Response(
                        status=sent.status, headers=end_to_end(sent.headers), body=await sent.read()
                    )
                    failure = (
                        await self._note_reply(url, session, command, sent, caller)
                        if inputs or not command
                        else None
                    )
        except aiohttp.ClientError as error:
            failure = Failure(
                f"The driver could not be reached: {type(error).__name__}", FailureKind.BROWSER_GONE
            )
            reply = web.json_response(
                {"value": {"error": "unknown error", "message": failure.message}}, status=502
            )
        finally:
            for each in inputs:
                if reporter:
                    reporter.note(events.Returned(each.id, time.monotonic(), failure))
        if session and command.startswith("/window"):
            session.tab = ""
        return reply

    async def _note_reply(
        self, url: URL, session: _Session | None, command: str, reply: aiohttp.ClientResponse, caller: Caller
    ) -> Failure | None:
        """Return a command's failure, and begin to watch a new session's browser."""
        with suppress(ValueError, LookupError, TypeError):
            value = (await reply.json(content_type=None))["value"]
            if not reply.ok:
                return Failure(
                    value["message"].partition("\n")[0], _FAILURES.get(value["error"], FailureKind.OTHER)
                )
            if not (session or command):
                options = (
                    value["capabilities"].get("goog:chromeOptions") or value["capabilities"]["ms:edgeOptions"]
                )
                browser = await self._watch(f"http://{options['debuggerAddress']}")
                self._runs.reporter_for(value["sessionId"], caller, acts=False).watch(browser)
                self._sessions[value["sessionId"]] = _Session(url / value["sessionId"], browser)
        return None

    async def _inputs(self, session: _Session, command: str, params: Json) -> list[events.Input]:
        session.tab = session.tab or await self._ask(session, "window") or ""
        _, kind, *rest = [*command.split("/"), "", ""]
        element = (
            await self._element(session, rest[0]) if kind == "element" and rest[1] in _ON_ELEMENTS else None
        )

        def common(on: Json | None = element) -> Json:
            place = {key: on[key] for key in ("selector", "frame_url")} if on else {}
            return {
                "id": (self, next(self._ids)),
                "time": time.monotonic(),
                "tab": session.tab,
                "target": ActionTarget(browser=session.browser, tab_id=session.tab, **place),
                "call": ProgramCall(method=f"WebDriver {re.sub('/element/[^/]+/', '/element/', command)}"),
            }

        def operation(kind: OperationType, on: Json | None = element, **fields: Any) -> events.Input:
            target = target_of(on["selector"]) if on else None
            return events.Command(
                operation=BrowserOperation(type=kind, target=target, **fields), **common(on)
            )

        if element:
            return list(_on_element(rest[1], params, element, operation, common))
        if command in _PLAIN or command == "/url":
            return [operation(_PLAIN.get(command, OperationType.NAVIGATE), value=params.get("url"))]
        if command in _UNREPEATABLE and (command == "/cookie" or session.has_acted):
            return [operation(OperationType.UNREPEATABLE, value=_UNREPEATABLE[command])]
        if command == "/alert/text":
            self._prompt_text = params["text"]
        elif kind == "alert":
            text, self._prompt_text = self._prompt_text, None
            return [events.DialogAnswer(accepts=rest[0] == "accept", text=text, **common())]
        elif kind == "execute" and not (script := params["script"]).startswith(_OWN_READS):
            effect = (
                events.ScriptEffect.CHANGES
                if script.startswith("/* submitForm */")
                else script_text.effect_of(script)
            )
            if effect:
                return [events.Command(operation=script_text.as_operation(script), script=effect, **common())]
        elif kind == "actions":
            ticks = itertools.zip_longest(*(source["actions"] for source in params["actions"]))
            steps = [step for tick in ticks for step in tick if step]
            origins = [
                origin[_ELEMENT_KEY] if isinstance(origin := e.get("origin"), dict) else None for e in steps
            ]
            places = [origin and await self._element(session, origin) for origin in origins]
            return list(_of_actions(zip(steps, places, strict=True), operation, common))
        return []

    async def _element(self, session: _Session, reference: str) -> Json | None:
        if await self._ask(session, "alert/text") is not None:  # A script would close the dialog.
            return None
        script = f"return ({resource_text('hooks/element.js').partition(chr(10))[2]})(arguments[0])"
        found = await self._ask(
            session, "execute/sync", {"script": script, "args": [{_ELEMENT_KEY: reference}]}
        )
        return dict(json.loads(found)) if found else None

    async def _ask(self, session: _Session, command: str, params: Json | None = None) -> Any:
        """Send a command of our own. A failure returns None."""
        with suppress(aiohttp.ClientError):
            async with self._client.request(
                "POST" if params else "GET", session.url / command, json=params
            ) as reply:
                return (await reply.json())["value"] if reply.ok else None
        return None


_ON_ELEMENTS = ("click", "clear", "value")
_Operation = Callable[..., events.Input]


def _on_element(
    command: str, params: Json, element: Json, operation: _Operation, common: Callable[..., Json]
) -> Iterator[events.Input]:
    if command == "click" and (option := element["option"]):
        yield operation(OperationType.SELECT, element | {"selector": option["list"]}, **option["choice"])
    elif command == "click":
        yield operation(OperationType.CLICK)
    elif command == "clear":
        yield events.Text(text="", replaces=True, **common())
    elif element["is_file"]:
        paths = params["text"].split("\n")
        yield operation(OperationType.UPLOAD, **({"values": paths} if paths[1:] else {"value": paths[0]}))
    else:
        held: list[Modifier] = []  # Until the null key, or the end.
        for piece in re.findall("[\ue000-\ue05d]|[^\ue000-\ue05d]+", params["text"]):
            if piece in _MODIFIERS or piece == "\ue000":
                held = [*held, _MODIFIERS[piece]] if piece in _MODIFIERS else []
            elif piece in _KEYS or held:
                for key in [_KEYS[piece]] if piece in _KEYS else piece:
                    yield events.KeyDown(key=key, modifiers=tuple(held), **common())
                    yield events.KeyUp(key=key, **common())
            else:
                yield events.Text(text=piece, **common())


def _of_actions(
    steps: Iterator[tuple[Json, Json | None]], operation: _Operation, common: Callable[..., Json]
) -> Iterator[events.Input]:
    """Each step comes with the element from whose middle it measures, if any."""
    on, x, y, clicks = None, 0.0, 0.0, 0
    for step, element in steps:
        kind, key = step["type"], _KEYS.get(value := str(step.get("value", "")), value)
        if kind in ("pointerMove", "scroll"):
            is_relative, clicks = step.get("origin") == "pointer", 0
            on = on if is_relative else element
            x, y = (
                (x, y)
                if is_relative
                else (element["size"][0] / 2, element["size"][1] / 2)
                if element
                else (0, 0)
            )
            x, y = x + step.get("x", 0), y + step.get("y", 0)
            place: Json = (
                {"offset": (x, y) if is_relative or step.get("x") or step.get("y") else None}
                if on
                else {"x": x, "y": y}
            )
            if kind == "scroll":
                yield operation(
                    OperationType.WHEEL, on, delta=(step.get("deltaX", 0), step.get("deltaY", 0)), **place
                )
            else:
                target = target_of(on["selector"]) if on else None
                yield events.MouseMove(place=Place(target=target, **place), **common(on))
        elif kind == "pointerDown":
            yield events.MouseDown(
                button=_BUTTONS[step.get("button", 0)], clicks=(clicks := clicks + 1), **common()
            )
        elif kind == "pointerUp":
            yield events.MouseUp(**common())
        elif kind == "keyDown" and len(key) == 1:
            yield events.Text(text=key, **common())
        elif kind in ("keyDown", "keyUp") and len(key) > 1:
            yield (events.KeyDown if kind == "keyDown" else events.KeyUp)(key=key, **common())
