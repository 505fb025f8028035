"""The DevTools tap: reading a program's actions from the commands that it sends to Chromium."""

import asyncio
import itertools
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from webtools_gui.capture.messages import ActionResult, InterceptDecision, InterceptResponse, PendingAction
from webtools_gui.capture.program.reporter import Reporter
from webtools_gui.capture.sources import scripts
from webtools_gui.capture.sources.peers import Peer
from webtools_gui.capture.sources.sharing import attachment_in, id_of, session_of
from webtools_gui.capture.sources.strokes import Stroke
from webtools_gui.files import resource
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.program import ActionTarget, ProgramCall
from webtools_gui.model.target import DialogPart
from webtools_gui.waiting import first_of

Command = dict[str, Any]

_FIRST_ID = 2_000_000_000
_MODIFIERS = {2: "Control", 1: "Alt", 4: "Meta", 8: "Shift"}
_EDITING_KEYS = ("Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End", "Control+a", "Meta+a")
_PAUSE_IN_A_WORD_SECONDS = 1.5
_ANSWER_SECONDS = 2
_SCRIPTS = ("Runtime.callFunctionOn", "Runtime.evaluate")
_PLAIN = {"Page.reload": "Reload", "Page.close": "CloseTab", "Target.closeTarget": "CloseTab"}


@dataclass
class _Keystrokes:
    """A word that is being typed, or one key that is no letter."""

    clearance: InterceptResponse
    is_word: bool
    epoch: int
    text: str = ""
    latest: float = field(default_factory=time.monotonic)


class DevToolsTap:
    """Commands that may act keep their order.

    All others pass at once, as the page may need them meanwhile.
    """

    def __init__(self, program: Peer, browser: Peer, reporter: Reporter, watch_url: str) -> None:
        self._program = program
        self._browser = browser
        self._reporter = reporter
        self._watch_url = watch_url
        self._queue: asyncio.Queue[Command] = asyncio.Queue()
        self._ids = itertools.count(_FIRST_ID)
        self._on_reply: dict[tuple[str | None, int], Callable[[Command], object]] = {}
        self._tabs: dict[str | None, str] = {}
        """By session."""
        self._stroke: Stroke | None = None
        self._hover: ActionTarget | None = None
        self._keys: _Keystrokes | None = None
        self._focus_may_have_moved = False
        self._readers = {
            "Page.navigate": self._navigate,
            "Target.createTarget": self._navigate,
            "Page.navigateToHistoryEntry": self._travel,
            "Page.handleJavaScriptDialog": self._answer_dialog,
            "Input.dispatchMouseEvent": self._mouse,
            "Input.synthesizeScrollGesture": self._scroll,
            "Input.dispatchKeyEvent": self._key,
            "Input.insertText": self._key,
            "DOM.setFileInputFiles": self._upload,
            "Browser.close": self._close,
            "Target.disposeBrowserContext": self._close,
            **dict.fromkeys(_PLAIN, self._plain),
            **dict.fromkeys(_SCRIPTS, self._script),
        }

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
            command = json.loads(message)
            method = command.get("method", "")
            if method in _SCRIPTS or method == "DOM.focus":
                self._focus_may_have_moved = True
            elif method == "Network.setExtraHTTPHeaders":
                self._reporter.logins.give_headers(command.get("params", {}).get("headers") or {})
            elif method == "Fetch.continueWithAuth":
                answer = command.get("params", {}).get("authChallengeResponse", {})
                if answer.get("password"):
                    self._reporter.logins.give_login(answer, was_asked=True)
            may_act = len(message) < scripts.LONGEST_SCRIPT and (
                scripts.MAY_ACT.search(message) or scripts.SETS_VALUE.search(message)
            )
            if method in self._readers and (method not in _SCRIPTS or may_act):
                self._queue.put_nowait({"params": {}} | command)
            else:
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
            command = await self._queue.get()
            await self._readers[command["method"]](command)
            self._queue.task_done()

    async def _navigate(self, command: Command) -> None:
        url = command["params"].get("url", "")
        if command["method"] == "Target.createTarget" and url in ("", "about:blank"):
            await self._let(command, InterceptResponse())
            return
        keys = {"Type": "Navigate" if command["method"] == "Page.navigate" else "NewTab", "Value": url}
        is_blank = url == "about:blank" and self._reporter.epoch == 0  # Some clients begin so.
        clearance = (
            InterceptResponse() if is_blank else await self._announce(command, keys, self._aim(command))
        )
        command["params"]["url"] = clearance.url or url
        if clearance.ruling is InterceptDecision.SKIP:  # The program waits for the page, or needs the tab.
            clearance = clearance.model_copy(update={"ruling": InterceptDecision.FAIL})
        await self._let(command, clearance)

    async def _travel(self, command: Command) -> None:
        history = await self._ask(command, "Page.getNavigationHistory")
        earlier = [entry["id"] for entry in history.get("entries", ())][: history.get("currentIndex", 0)]
        await self._take(
            command, {"Type": "Back" if command["params"].get("entryId") in earlier else "Forward"}
        )

    async def _plain(self, command: Command) -> None:
        await self._take(command, {"Type": _PLAIN[command["method"]]})

    async def _answer_dialog(self, command: Command) -> None:
        part = DialogPart.ACCEPT if command["params"].get("accept") else DialogPart.DISMISS
        await self._take(command, {"Type": "Click"}, dialog=part)

    async def _close(self, command: Command) -> None:
        await self._reporter.finish()
        await self._let(command, InterceptResponse())

    async def _scroll(self, command: Command) -> None:
        params = command["params"]
        if distance := params.get("deltaY") or -params.get("yDistance", 0):
            await self._take(command, {"Type": "ScrollDown" if distance > 0 else "ScrollUp"})
        else:
            await self._let(command, InterceptResponse())

    async def _upload(self, command: Command) -> None:
        params = command["params"]
        node = {key: params[key] for key in ("nodeId", "backendNodeId") if key in params}
        handle = params.get("objectId") or (await self._ask(command, "DOM.resolveNode", node)).get(
            "object", {}
        ).get("objectId")
        element = await self._element(command, handle)
        await self._take(
            command,
            {"Type": "Upload", "Value": next(iter(params.get("files", ())), "")},
            **_place_of(element),
        )

    async def _mouse(self, command: Command) -> None:
        params, stroke = command["params"], self._stroke
        kind, point = params.get("type"), (params.get("x", 0), params.get("y", 0))
        if kind == "mouseWheel":
            await self._scroll(command)
        elif stroke and stroke.is_down:
            stroke.is_down = kind != "mouseReleased"
            if not stroke.path or (stroke.path[-1]["X"], stroke.path[-1]["Y"]) != point:
                stroke.path.append({"X": point[0], "Y": point[1]})
            await self._let(command, stroke.clearance, None if stroke.is_down else stroke.changes())
        elif kind == "mousePressed":
            clicks = params.get("clickCount", 1)
            if stroke is None or stroke.start != point or clicks <= stroke.clicks:
                keys = {
                    "Type": "Click",
                    "Button": params.get("button"),
                    "Clicks": clicks or 1,
                    "Modifiers": _modifiers(params),
                }
                self._hover = None if self._hover and self._hover.point == point else self._hover
                stroke = Stroke(await self._announce(command, keys, self._aim(command, point=point)), point)
            self._stroke, stroke.is_down, stroke.clicks = stroke, True, clicks
            await self._let(command, stroke.clearance, None)
        else:
            if self._focus_may_have_moved:  # The program has looked at the page since the last move.
                await self._tell_of_hover()
            self._hover, self._focus_may_have_moved = self._aim(command, point=point), False
            self._keys = None
            await self._let(command, InterceptResponse())

    async def _tell_of_hover(self) -> None:
        """A move is a Hover only if no press follows it there, which is known too late to hold it."""
        if aim := self._hover:
            self._hover, call = None, ProgramCall(method="Input.dispatchMouseEvent")
            await self._reporter.announce(
                PendingAction(keys={"Type": "Hover"}, aim=aim, call=call, has_happened=True)
            )

    async def _key(self, command: Command) -> None:
        params, keys = command["params"], self._keys
        kind, text, name = params.get("type", "char"), params.get("text", ""), params.get("key", "")
        chord = "+".join([*_modifiers(params), name or text])
        is_letter = not params.get("modifiers", 0) & 7 and (text.isprintable() if text else len(name) == 1)
        is_letter = is_letter or command["method"] == "Input.insertText"
        if kind == "keyUp" or name in _MODIFIERS.values() or (kind == "char" and not is_letter):
            await self._let(command, keys.clearance if keys else InterceptResponse(), None)
            return
        is_in_word = keys is not None and keys.is_word and keys.epoch == self._reporter.epoch
        if is_letter or (is_in_word and chord in _EDITING_KEYS):
            is_fresh = keys is not None and time.monotonic() - keys.latest < _PAUSE_IN_A_WORD_SECONDS
            if not (keys and is_in_word and is_fresh and not self._focus_may_have_moved):
                keys = await self._begin_word(command, text or name, is_at_focus=True)
            keys.text, keys.latest = (
                keys.text[: -1 if name == "Backspace" else None] + text * is_letter,
                time.monotonic(),
            )
            self._focus_may_have_moved = False
            await self._let(command, keys.clearance, {"Value": keys.text} if keys.text else {})
        else:
            clearance = await self._announce(
                command, {"Type": "Press", "Value": chord}, self._aim(command, is_at_focus=True)
            )
            self._keys = _Keystrokes(clearance, False, self._reporter.epoch)
            await self._let(command, clearance)

    async def _begin_word(self, command: Command, text: str, **place: Any) -> _Keystrokes:
        """Or go on with the word, if it is in the same field."""
        earlier = self._keys
        if (
            earlier
            and earlier.is_word
            and earlier.clearance.ruling is not InterceptDecision.GO
            and earlier.epoch == self._reporter.epoch
            and time.monotonic() - earlier.latest < _PAUSE_IN_A_WORD_SECONDS
            and not earlier.text
        ):
            return (
                earlier  # The person has dealt with the script that cleared the field, and so with its keys.
            )
        clearance = await self._announce(
            command, {"Type": "Type", "Value": text}, self._aim(command, **place)
        )
        typed = earlier.text if earlier and earlier.clearance.step == clearance.step else ""
        self._keys = _Keystrokes(clearance, True, self._reporter.epoch, typed)
        return self._keys

    async def _script(self, command: Command) -> None:
        params = command["params"]
        script = params.get("functionDeclaration") or params.get("expression", "")
        handles = [params.get("objectId"), *(each.get("objectId") for each in params.get("arguments", ()))]
        element = await self._element(command, next(filter(None, handles), None))
        keys = scripts.keys_for(script, element) if element else None
        if keys and keys["Type"] == "Type":
            await self._let(command, (await self._begin_word(command, "", **_place_of(element))).clearance)
        elif keys:
            await self._take(command, keys, **_place_of(element))
        elif (element and element["takes_text"]) or not scripts.MAY_ACT.search(json.dumps(params)):
            await self._let(command, InterceptResponse())
        else:
            await self._reporter.begin_script(self._aim(command), ProgramCall(method=command["method"]))
            self._on_reply[command.get("sessionId"), command["id"]] = lambda _: self._reporter.end_script()
            await self._browser.send(json.dumps(command))

    async def _element(self, command: Command, handle: str | None) -> dict[str, Any] | None:
        if handle is None:
            return None
        function = f"function () {{ return ({resource('hooks/element.js').read_text('utf-8')}\n)(this) }}"
        asked = {"objectId": handle, "functionDeclaration": function, "returnByValue": True}
        found = (await self._ask(command, "Runtime.callFunctionOn", asked)).get("result", {}).get("value")
        return dict(json.loads(found)) if found else None

    def _aim(self, command: Command, **place: Any) -> ActionTarget:
        tab = command["params"].get("targetId") or self._tabs.get(command.get("sessionId"), "")
        return ActionTarget(browser=self._watch_url, tab_id=tab, **place)

    async def _take(self, command: Command, keys: dict[str, Any], **place: Any) -> None:
        await self._let(command, await self._announce(command, keys, self._aim(command, **place)))

    async def _announce(self, command: Command, keys: dict[str, Any], aim: ActionTarget) -> InterceptResponse:
        await self._tell_of_hover()
        self._stroke = self._stroke if self._stroke and self._stroke.is_down else None
        return await self._reporter.announce(
            PendingAction(keys=keys, aim=aim, call=ProgramCall(method=command["method"]))
        )

    async def _let(
        self,
        command: Command,
        clearance: InterceptResponse,
        changes: dict[str, Any] | None = {},  # noqa: B006
    ) -> None:
        """Send a command on, or answer it in the browser's place.

        Its reply is the step's result, unless `changes` is None.
        """

        def hear(reply: Command) -> None:
            error = reply.get("error", {}).get("message")
            failure = Failure(error) if error else None
            if unreached := reply.get("result", {}).get("errorText"):
                failure = Failure(
                    f"Could not open {command['params']['url']}: {unreached}", FailureKind.NETWORK
                )
            self._reporter.conclude(clearance.step, ActionResult(failure=failure, changes=changes or {}))

        head = {key: command[key] for key in ("id", "sessionId") if key in command}
        if clearance.ruling is InterceptDecision.GO:
            if clearance.step and changes is not None:
                self._on_reply[command.get("sessionId"), command["id"]] = hear
            await self._browser.send(json.dumps(command))
        elif clearance.ruling is InterceptDecision.SKIP:
            result = {"result": {"type": "undefined"}} if command["method"] in _SCRIPTS else {}
            await self._program.send(json.dumps(head | {"result": result}))
        else:
            await self._program.send(
                json.dumps(head | {"error": {"code": -32000, "message": clearance.message}})
            )

    async def _ask(
        self, beside: Command, method: str, params: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        """Send a command of our own in the session of another. A failure gives nothing."""
        answer: asyncio.Queue[Command] = asyncio.Queue()
        number, session = next(self._ids), beside.get("sessionId")
        self._on_reply[session, number] = answer.put_nowait
        command = {"id": number, "method": method, "params": params or {}}
        await self._browser.send(json.dumps(command | ({"sessionId": session} if session else {})))
        try:
            return dict((await asyncio.wait_for(answer.get(), _ANSWER_SECONDS)).get("result", {}))
        except TimeoutError:
            return {}


def _modifiers(params: dict[str, Any]) -> list[str]:
    return [name for bit, name in _MODIFIERS.items() if params.get("modifiers", 0) & bit]


def _place_of(element: dict[str, Any] | None) -> dict[str, Any]:
    return {key: element[key] for key in ("selector", "frame_url")} if element else {}
