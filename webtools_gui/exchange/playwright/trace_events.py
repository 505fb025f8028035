"""What a trace holds, gathered by call. It reads versions 4 to 10, of the library and of Playwright Test."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from webtools_gui.exchange.archive import Archive
from webtools_gui.exchange.reading import MAX_JSON_VALUES, check_count
from webtools_gui.model.errors import FileFormatError

Event = dict[str, Any]

_NEWEST, _OLDEST = 10, 4


@dataclass
class TracedCall:
    began: Event
    ended: Event = field(default_factory=dict)
    log: list[str] = field(default_factory=list)
    box: Event | None = None
    point: tuple[float, float] | None = None
    place: tuple[str, int] = ("", 0)
    """Its file and line."""
    pages: defaultdict[str, dict[str, Event]] = field(default_factory=lambda: defaultdict(dict))
    """For `before`, `action` and `after`: the snapshot of each frame, by its id."""

    @property
    def error(self) -> str | None:
        error = self.ended.get("error")
        return str(error.get("error", error).get("message") or "It failed.") if error else None

    @property
    def start(self) -> float:
        return float(self.began["startTime"])

    @property
    def found_page(self) -> dict[str, Event]:
        """The frames' snapshots just before its input, once it had waited for its element."""
        return self.pages["action"] or self.pages["before"]

    @property
    def found_at(self) -> float:
        return min(
            (float(each.get("timestamp", self.start)) for each in self.found_page.values()),
            default=self.start,
        )

    @property
    def tab(self) -> str:
        """Its page's id, or "" if the trace does not tell."""
        of_pages = (each["pageId"] for frames in self.pages.values() for each in frames.values())
        return str(self.began.get("pageId") or next(of_pages, ""))


class Trace:
    def __init__(self, archive: Archive) -> None:
        self.options: Event = {}
        self.title = ""
        self.calls: dict[str, TracedCall] = {}
        self.frames: defaultdict[str, list[Event]] = defaultdict(list)
        """Each frame's snapshots, in order: one may refer to those before it."""
        self.pictures: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
        self.happenings: list[tuple[float, Event]] = []
        """Console messages, requests, output and the like, with their times."""
        self.errors: list[Event] = []
        self._archive = archive
        self._messages: dict[str, Event] = {}
        """Version 4 describes a console message first, and then says when it came."""
        for name in sorted(archive.names):
            if name.endswith((".trace", ".network")) and "/" not in name:
                for event in self._events_in(name):
                    self._take(event)
                check_count([*self.calls])
        for name in archive.names:
            if name.endswith(".stacks"):
                self._take_stacks(json.loads(archive.read(name)))
        self.happenings.sort(key=lambda each: each[0])
        self._complete_from_calls()

    def resource(self, name: str) -> bytes | None:
        return self._first_of(name, f"resources/{name}")

    def source(self, file: str) -> str:
        digest = hashlib.sha1(file.encode(errors="replace"), usedforsecurity=False).hexdigest()
        names = (
            name
            for name in self._archive.names
            if name.startswith((f"src/{digest}", f"resources/src@{digest}"))
        )
        return (self._first_of(*names) or b"").decode("utf-8-sig", "replace")

    def _first_of(self, *names: str) -> bytes | None:
        return next((self._archive.read(name) for name in names if name in self._archive.names), None)

    def _events_in(self, name: str) -> Iterator[Event]:
        data = self._archive.read(name)
        if sum(map(data.count, b"[{,")) > MAX_JSON_VALUES * 2:
            raise FileFormatError(
                f"It is too large: the limit is {MAX_JSON_VALUES * 2:,} JSON values in {name}"
            )
        for number, line in enumerate(data.splitlines(), 1):
            try:
                yield from [json.loads(line)] if line.strip() else []
            except ValueError:
                raise FileFormatError(f"It is damaged: line {number} of {name} is not JSON") from None

    def _take(self, event: Event) -> None:
        call = self.calls.get(event.get("callId", ""))
        match event["type"]:
            case "context-options":
                if not _OLDEST <= event["version"] <= _NEWEST:
                    known = f"this WebTools reads {_OLDEST} to {_NEWEST}"
                    raise FileFormatError(f"The trace has version {event['version']}, and {known}")
                self.options, self.title = event | self.options, self.title or event.get("title", "")
            case "before":
                frame = (event.get("stack") or [{}])[0]
                self.calls.setdefault(
                    event["callId"], TracedCall(event, place=(frame.get("file", ""), frame.get("line", 0)))
                )
                if call:  # Playwright Test's own step, which shares the call's id.
                    call.place = frame.get("file", call.place[0]), frame.get("line", call.place[1])
            case "after" if call:
                call.ended = event | call.ended
                call.log += event.get("log") or []  # Before version 6, it is not told line by line.
            case "action":  # Version 4 may give a whole call at once.
                self._take(event | {"type": "before"})
                self._take(event | {"type": "after"})
            case "object" if event.get("class") == "ConsoleMessage":
                self._messages[event["guid"]] = event["initializer"]
            case "event" if event.get("method") == "console":
                if message := self._messages.pop(event["params"].get("message", {}).get("guid"), None):
                    self._take(event | message | {"type": "console", "messageType": message["type"]})
            case "log" if call:
                call.log.append(event["message"])
            case "input" if call:
                call.box = event.get("box")
                call.point = (float(at["x"]), float(at["y"])) if (at := event.get("point")) else None
            case "frame-snapshot":
                self._take_snapshot(event["snapshot"])
            case "screencast-frame":
                self.pictures[event["pageId"]].append(
                    (float(event["timestamp"]), event.get("file") or event["sha1"])
                )
            case "resource-snapshot":
                self.happenings.append((float(event["snapshot"].get("_monotonicTime", 0)), event))
            case "console" | "event" | "stdout" | "stderr":
                self.happenings.append((float(event.get("time") or event["timestamp"]), event))
            case "error":
                self.errors.append(event)

    def _complete_from_calls(self) -> None:
        """Work out what older versions do not say outright: the clocks' offset, and the test's error."""
        timed = next((call for call in self.calls.values() if "wallTime" in call.began), None)
        if timed and "monotonicTime" not in self.options:
            self.options |= {"wallTime": timed.began["wallTime"], "monotonicTime": timed.start}
        hooks = (call for name, call in self.calls.items() if str(name).startswith("hook@"))
        self.errors = self.errors or [error for call in hooks if (error := call.ended.get("error"))]

    def _take_snapshot(self, snapshot: Event) -> None:
        history = self.frames[snapshot["frameId"]]
        history.append(snapshot | {"number": len(history)})
        phase = snapshot.get("phase") or snapshot["snapshotName"].partition("@")[0].replace("input", "action")
        if call := self.calls.get(snapshot["callId"]):
            call.pages[phase][snapshot["frameId"]] = history[-1]

    def _take_stacks(self, stacks: Event) -> None:
        for number, frames in stacks["stacks"]:
            if frames and (call := self.calls.get(number if isinstance(number, str) else f"call@{number}")):
                call.place = stacks["files"][frames[0][0]], frames[0][1]
