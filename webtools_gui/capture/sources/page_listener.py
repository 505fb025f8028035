"""A program's input, as its pages get it. It serves any client, but cannot hold an action."""

import asyncio
import itertools
import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from webtools_gui.browser.devtools_client import AUTO_ATTACH, DevToolsClient, Json, Peer
from webtools_gui.browser.observe.isolated_world import bundle
from webtools_gui.capture import events
from webtools_gui.capture.reporting.reporter import Reporter
from webtools_gui.capture.script_text import unrepeatable
from webtools_gui.model.operation import BrowserOperation, Button, Modifier, OperationType, Place
from webtools_gui.model.program import HEARD_IN_PAGE, ActionTarget, ProgramCall
from webtools_gui.model.target import Target

_WORLD = _BINDING = "webtoolsListener"
_BUTTONS = (Button.LEFT, Button.MIDDLE, Button.RIGHT)
_HOVER_SECONDS = 0.3
"""A pointer that rests for this long has hovered, and is not on its way."""
_ECHO_SECONDS = 0.5
"""A move in the history this soon after a press is the page's answer, unless it has answered already."""
_SITES = ("http:", "https:", "file:", "data:text/")
_EMPTY = "data:,"
"""chromedriver's blank page."""
_LATE = "WebTools began to listen when a page had already had input, so the first actions are missing."


@dataclass
class _Tab:
    id: str
    unreported_url: str = ""
    """The address that it had when we came."""
    requested_url: str = ""
    """Where the page itself has asked to go."""
    dialog: str = ""
    input_at: float = 0
    pressed_at: float = 0
    """When it had a click or a key, if no navigation has followed."""


class PageListener:
    def __init__(self, seat: Peer, find_reporter: Callable[..., Reporter], watch_url: str) -> None:
        self._client = DevToolsClient(seat)
        self._find_reporter = find_reporter
        self._watch_url = watch_url
        self._tabs: dict[str | None, _Tab] = {}
        """By session. A frame in another process has a session of its own."""
        self._ids = itertools.count()
        self._script = bundle(f"listenToInput({json.dumps(_BINDING)})", "listener")
        self._client.on(
            {
                "Target.attachedToTarget": self._attach,
                "Runtime.bindingCalled": self._on_message,
                "Page.frameRequestedNavigation": self._on_request,
                "Page.frameStartedNavigating": self._on_navigation,
                "Page.javascriptDialogOpening": self._on_dialog,
                "Page.javascriptDialogClosed": self._on_answer,
            }
        )

    async def run(self) -> None:
        await asyncio.gather(self._client.run(), self._client.send("Target.setAutoAttach", AUTO_ATTACH))

    async def _attach(self, attached: Json, parent: str | None) -> None:
        session, target = attached["sessionId"], attached["targetInfo"]
        commands: list[tuple[str, Json]] = []
        if target["type"] in ("page", "iframe"):
            is_clients = _is_site(target["url"]) and not target.get("openerId")
            self._tabs[session] = self._tabs.get(parent) or _Tab(
                target["targetId"], target["url"] if is_clients else ""
            )
            script = {"source": self._script, "worldName": _WORLD, "runImmediately": True}
            commands = [
                ("Page.enable", {}),
                ("Runtime.enable", {}),
                ("Runtime.addBinding", {"name": _BINDING, "executionContextName": _WORLD}),
                ("Page.addScriptToEvaluateOnNewDocument", script),
                ("Target.setAutoAttach", AUTO_ATTACH),
            ]
            # A pop-up's first address is its opener's choice, and the new-tab page's is the browser's.
            if target.get("openerId") or target["url"].startswith("chrome:"):
                self._tabs[session].requested_url = "*"
        commands.append(("Runtime.runIfWaitingForDebugger", {}))
        await asyncio.gather(*(self._client.send(*each, session) for each in commands))
        if (tab := self._tabs.get(session)) and target["url"].startswith("chrome:"):
            tab.requested_url = ""
        if tab and tab.unreported_url:
            await asyncio.sleep(1)  # Its client may yet turn out to be tapped.
            self._report_first_address(tab)

    def _on_request(self, asked: Json, session: str | None) -> None:
        if (
            (tab := self._tabs.get(session))
            and asked["frameId"] == tab.id
            and asked["disposition"] == "currentTab"
        ):
            tab.requested_url = asked["url"]

    async def _on_navigation(self, begun: Json, session: str | None) -> None:
        if not (tab := self._tabs.get(session)) or begun["frameId"] != tab.id:
            return
        url, kind, requested, tab.requested_url = begun["url"], begun["navigationType"], tab.requested_url, ""
        is_echo, tab.pressed_at = time.monotonic() - tab.pressed_at < _ECHO_SECONDS, 0
        if requested or not _is_site(url):
            return
        if kind.startswith("history") and not is_echo:
            history = await self._client.send("Page.getNavigationHistory", {}, session)
            later = [each["url"] for each in history.get("entries", ())][history.get("currentIndex", 0) + 1 :]
            operation = BrowserOperation(
                type=OperationType.FORWARD if url in later[:1] else OperationType.BACK
            )
        elif kind.startswith("reload"):
            operation = BrowserOperation(type=OperationType.RELOAD)
        elif not kind.startswith("history"):
            tab.unreported_url = "" if tab.unreported_url == url else tab.unreported_url
            operation = BrowserOperation(type=OperationType.NAVIGATE, value=url)
        else:
            return
        self._report(tab, events.Command, operation=operation)

    def _on_dialog(self, opened: Json, session: str | None) -> None:
        if tab := self._tabs.get(session):
            tab.dialog = opened["type"]

    def _on_answer(self, closed: Json, session: str | None) -> None:
        if (tab := self._tabs.get(session)) and tab.dialog in ("confirm", "prompt"):
            text = closed["userInput"] if tab.dialog == "prompt" else None
            self._report(tab, events.DialogAnswer, accepts=closed["result"], text=text)

    async def _on_message(self, called: Json, session: str | None) -> None:
        if not (tab := self._tabs.get(session)) or called["name"] != _BINDING:
            return
        message = json.loads(called["payload"])
        if message["type"] == "changed":
            await self._find_reporter(acts=False).read_again()
        elif message["type"] == "late":
            self._find_reporter(acts=False).lacks.add(_LATE)
        else:
            with suppress(ValueError):  # Such as a wheel that has not turned.
                self._translate(tab, message)
            tab.input_at = time.monotonic()
            if message["type"] in ("mouseup", "click", "keydown"):
                tab.pressed_at = tab.input_at

    def _translate(self, tab: _Tab, message: Json) -> None:
        report = partial(self._report, tab, page=message.get("page"))
        kind, modifiers = message["type"], tuple(map(Modifier, message.get("modifiers", ())))
        target = Target.model_validate(message["target"]) if "target" in message else None
        on = {"target": target, "element_index": message.get("index")}
        if kind in ("mousemove", "mousedown"):
            if time.monotonic() - tab.input_at > _HOVER_SECONDS:
                self._find_reporter(acts=False).note(events.PageUsed(tab.id))
            report(events.MouseMove, place=Place(offset=message["offset"], **on))
            if kind == "mousedown" and message["button"] < len(_BUTTONS):
                button = _BUTTONS[message["button"]]
                report(events.MouseDown, button=button, clicks=message["clicks"], modifiers=modifiers)
        elif kind == "mouseup":
            report(events.MouseUp)
        elif kind == "click":
            report(events.Command, operation=BrowserOperation(type=OperationType.CLICK, **on))
        elif kind == "wheel":
            x, y = message["point"]
            report(
                events.Command,
                operation=BrowserOperation(type=OperationType.WHEEL, delta=message["delta"], x=x, y=y),
            )
        elif kind == "keyup":
            report(events.KeyUp, key=message["key"])
        elif kind == "keydown" and target:
            chord = "+".join([*modifiers, message["key"]])
            report(events.Command, operation=BrowserOperation(type=OperationType.PRESS, value=chord, **on))
        elif kind == "keydown" and len(message["key"]) == 1 and not set(modifiers) - {Modifier.SHIFT}:
            report(events.Text, text=message["key"])
        elif kind == "keydown":
            report(events.KeyDown, key=message["key"], modifiers=modifiers)
        elif message["kind"] == "text":
            report(
                events.FieldValue, field=Place(**on), value=message["value"], is_secret=message["is_secret"]
            )
        elif message["kind"] == "select":
            choice = (
                {"value": message["value"]} if message["values"] is None else {"values": message["values"]}
            )
            report(events.Command, operation=BrowserOperation(type=OperationType.SELECT, **on, **choice))
        else:
            said = f"It chose files whose folder the page does not know: {message['value']}"
            report(events.Command, operation=unrepeatable(said))

    def _report_first_address(self, tab: _Tab) -> None:
        if url := tab.unreported_url:
            tab.unreported_url = ""
            self._report(
                tab, events.Command, operation=BrowserOperation(type=OperationType.NAVIGATE, value=url)
            )

    def _report(self, tab: _Tab, kind: type[events.Input], page: Json | None = None, **fields: Any) -> None:
        self._report_first_address(tab)
        name, now = (self, next(self._ids)), time.monotonic()
        target = ActionTarget(browser=self._watch_url, tab_id=tab.id, is_heard_in_page=True, page=page)
        reporter = self._find_reporter()
        reporter.note(
            kind(
                id=name,
                time=now,
                tab=tab.id,
                target=target,
                call=ProgramCall(method=HEARD_IN_PAGE),
                **fields,
            )
        )
        reporter.note(events.Returned(name, now))


def _is_site(url: str) -> bool:
    return url.startswith(_SITES) and url != _EMPTY
