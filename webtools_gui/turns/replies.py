"""What a model's reply asks for, and why."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.prompting.model_reply import ModelReply, ToolCall
from webtools_gui.model.text import shorten
from webtools_gui.turns.messages import as_json
from webtools_gui.turns.numbers import named_in

_REASONS = ("next_goal", "reason", "reasoning", "thought", "description", "element", "memory", "thinking")
_ENDINGS = ("done", "finish", "final_answer", "final_result", "task_complete", "terminate")
_ANSWERS = ("text", "answer", "result", "message", "summary", "reasoning")
_CLAIMS = ("success", "taskComplete", "task_complete")
_POINT_KEYS = (("x", "y"), ("coordinate_x", "coordinate_y"), ("destination_x", "destination_y"))
_POINT_LISTS = ("start_coordinate", "coordinate", "coordinates", "startCoordinates", "endCoordinates")
_GEMINI_ACTION = re.compile(r"\w+_at|drag_and_drop")
_READING = re.compile(r"(?i)snapshot|screenshot|extract|aria|_file$|^(?:get|list|find|think|wait)")
_DEEPEST = 6

Point = tuple[float, float]


@dataclass(frozen=True)
class Said:
    """A reply, whatever its framework."""

    reason: str = ""
    actions: tuple[ToolCall, ...] = ()
    """What it asks for, without the call that ends the task."""
    numbers: tuple[str, ...] = ()
    """The elements that those name, in the agent's own numbers."""
    points: tuple[Point, ...] = ()
    """In the pixels of the picture that the model was sent, unless `is_on_grid`."""
    is_on_grid: bool = False
    """Its points are in thousandths of the picture's sides, as Gemini's are."""
    answer: str | None = None
    """Set if it ends the task by a call such as `done`, or is what Stagehand extracted."""
    claims_success: bool | None = None
    is_prose: bool = False
    """It is words alone, which are its `reason`."""

    @property
    def likely_steps(self) -> int:
        """How many steps it will cause, as far as can be told. A reply in a form of its own counts as one."""
        return sum(not _READING.search(each.name) for each in self.actions) if self.actions else 1

    def describe(self) -> str:
        """Return its reason or, with none, what it asks for."""
        return self.reason or ", ".join(map(describe_action, self.actions)) or self.answer or ""


def describe_action(action: ToolCall) -> str:
    given = action.arguments
    values = given.values() if isinstance(given, dict) else [given]
    words = (json.dumps(each, ensure_ascii=False) for each in values if each not in (None, [], ""))
    return shorten(" ".join([action.name, *words]), 120)


def said_in(call: ModelCall) -> Said:
    reply = ModelReply.read(call.answer, call.answer)
    calls, holders = list(reply.tool_calls), [each.arguments for each in reply.tool_calls]
    written = as_json(reply.text)
    # browser-use has some models write its whole output as one tool's arguments.
    if len(calls) == 1 and isinstance(holders[0], dict) and isinstance(holders[0].get("action"), list):
        written, calls = holders[0], []
    if isinstance(written, dict):
        calls += _actions_in(written)
        holders = [written.get("current_state"), written, written.get("action"), *holders]
    words = reply.text.strip() if written is None else ""
    ending = next((each for each in calls if each.name in _ENDINGS), None)
    actions = tuple(each for each in calls if each is not ending)
    answer, claim = _ending_of(ending.arguments) if ending else (None, None)
    if isinstance(written, dict) and isinstance(written.get("extraction"), str):
        answer = written["extraction"]
    return Said(
        reason=words or next(_texts_under(holders, _REASONS), ""),
        actions=actions,
        numbers=tuple(named_in(" ".join(each.arguments_text for each in actions) or reply.text)),
        points=tuple(point for each in actions for point in _points_in(each.arguments)),
        is_on_grid=any(_GEMINI_ACTION.fullmatch(each.name) for each in actions) or call.api == "interactions",
        answer=answer,
        claims_success=claim,
        is_prose=bool(words) and not calls,
    )


def _actions_in(written: dict[str, Any]) -> Iterator[ToolCall]:
    action = written.get("action", written if "elementId" in written else None)
    if isinstance(action, list):  # browser-use's
        named = (pair for each in action if isinstance(each, dict) for pair in each.items())
        yield from (ToolCall(name=name, arguments=given) for name, given in named if given is not None)
    elif isinstance(action, dict) and "elementId" in action:  # Stagehand's
        given = {key: action.get(key) for key in ("elementId", "arguments")}
        yield ToolCall(name=str(action.get("method", "act")), arguments=given)
    elif isinstance(action, dict):
        yield ToolCall(name=str(action.get("type", "act")), arguments=action)
    elif isinstance(action, str):
        given = {key: value for key, value in written.items() if key not in ("action", *_REASONS)}
        yield ToolCall(name=action, arguments=given)


def _ending_of(given: Any) -> tuple[str, bool | None]:
    if not isinstance(given, dict):
        return str(given or ""), None
    claim = next((given[key] for key in _CLAIMS if isinstance(given.get(key), bool)), None)
    rest = {key: value for key, value in given.items() if key not in _CLAIMS}
    return next(_texts_under([given], _ANSWERS), json.dumps(rest, ensure_ascii=False) if rest else ""), claim


def _texts_under(holders: list[Any], keys: tuple[str, ...]) -> Iterator[str]:
    values = (holder.get(key) for key in keys for holder in holders if isinstance(holder, dict))
    return (value.strip() for value in values if isinstance(value, str) and value.strip())


def _points_in(given: Any, depth: int = 0) -> Iterator[Point]:
    if depth > _DEEPEST or not isinstance(given, dict | list):
        return
    if isinstance(given, dict):
        pairs = [*([given.get(x), given.get(y)] for x, y in _POINT_KEYS), *map(given.get, _POINT_LISTS)]
        for pair in pairs:
            match pair:
                case [int(x) | float(x), int(y) | float(y)] if abs(x) + abs(y) < 1e6:
                    yield x, y
    for each in given.values() if isinstance(given, dict) else given:
        yield from _points_in(each, depth + 1)
