"""The shape of a model's answer, and reading a decision from it."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic.alias_generators import to_pascal

from webtools_gui.brains.brain import AgentState
from webtools_gui.brains.llm.portable_schema import JsonSchema, portable_schema
from webtools_gui.model.base import fold
from webtools_gui.model.decision import Act, Decision, Extract, Follow, Stop
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.operation import (
    MODEL_SPECS,
    BrowserOperation,
    Button,
    Check,
    FormField,
    Holder,
    Modifier,
    OperationType,
    Spec,
)
from webtools_gui.model.prompting.contract import ReplyError, find_json, read_operation
from webtools_gui.model.text import explain, quote, shorten

_KINDS = ("stop", "act", "follow", "extract")
_KIND_KEYS = ("kind", "decision", "action", "type")
_PAYLOADS = {"operation": "act", "records": "extract", "url": "follow"}
_TEXT, _INTEGER = {"type": "string"}, {"type": "integer"}


def _object(required: JsonSchema, optional: JsonSchema | None = None) -> JsonSchema:
    properties = required | (optional or {})
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def _one_of(*words: str) -> JsonSchema:
    return {"type": "string", "enum": [str(word) for word in words]}


def _operation(
    kinds: list[OperationType], needs: tuple[str, ...], may_take: tuple[str, ...], index: JsonSchema
) -> JsonSchema:
    point = {"X": _INTEGER, "Y": _INTEGER}
    shapes = {
        "x": _INTEGER,
        "y": _INTEGER,
        "values": {"type": "array", "items": _TEXT},
        "button": _one_of(*Button),
        "clicks": _INTEGER | {"minimum": 1, "maximum": 3},
        "modifiers": {"type": "array", "items": _one_of(*Modifier)},
        "via": {"type": "array", "items": _object(point)},
        "to": _object({}, {"ElementIndex": index} | point),
        "element_index": index,
        "value": _TEXT,
        "fields": {"type": "array", "items": _object({"ElementIndex": index, "Value": _TEXT})},
        "delta": {"type": "array", "items": _INTEGER, "minItems": 2, "maxItems": 2},
        "check": _one_of(*Check),
    }
    required, optional = ({to_pascal(key): shapes[key] for key in keys} for keys in (needs, may_take))
    return _object({"Type": _one_of(*kinds)} | required, optional)


def _records(record: JsonSchema | None, *, plain_names: bool = False) -> JsonSchema:
    item = portable_schema({"type": "object"} | (record or {}), plain_names=plain_names)
    return {"type": "array", "items": item}


def flat_schema(state: AgentState, *, plain_names: bool = False) -> JsonSchema:
    """The answer as one object, which every provider accepts."""
    keys = tuple(dict.fromkeys(key for spec in MODEL_SPECS.values() for key in spec.keys))
    operation = _operation(list(MODEL_SPECS), (), keys, _INTEGER)
    payloads = {
        "operation": operation,
        "url": _TEXT,
        "records": _records(state.schema, plain_names=plain_names),
    }
    return _object({"reason": _TEXT, "kind": _one_of(*_KINDS)}, payloads)


def exact_schema(state: AgentState) -> JsonSchema:
    """Only the answers that are valid on this page, for a server that enforces a schema as it samples."""
    index = _INTEGER | {"minimum": 1, "maximum": max(len(state.snapshot.elements), 1)}
    operations = [
        _operation([kind], needs, ("value",) if kind is OperationType.SNAPSHOT else may_take, index)
        for kind, spec in MODEL_SPECS.items()
        for needs, may_take in _field_variants(spec)
    ]
    variants: dict[str, JsonSchema] = {
        "act": {"operation": {"anyOf": operations}},
        "follow": {"url": _TEXT},
        "extract": {"records": _records(state.schema) | {"minItems": 1}},
        "stop": {},
    }
    reason = _TEXT | {"maxLength": 300}
    options = [_object({"reason": reason, "kind": _one_of(kind)} | rest) for kind, rest in variants.items()]
    return {"type": "object", "anyOf": options}


def _field_variants(spec: Spec) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """What it needs and may take, once as it is and once with each stand-in for a field."""
    may_take = tuple(key for key in spec.may_take if key != "values")
    yield spec.needs, may_take
    if spec.points:
        needs, others = ([key for key in keys if key != "element_index"] for keys in (spec.needs, may_take))
        yield ("x", "y", *needs), tuple(others)
    if "values" in spec.may_take:
        yield ("element_index", "values"), may_take


def read_decision(answer: str, state: AgentState, scale: float = 1) -> Decision:
    """The decision in a tool call's arguments or in text, checked against the page. Raises `ReplyError`.

    Its points are those of a picture with `scale` pixels to a CSS pixel.
    """
    data = find_json(answer, lambda data: bool({*_KIND_KEYS, *_PAYLOADS} & set(map(fold, data))))
    try:
        decision = Stop() if data is None else _decision_of(data)
    except ValidationError as error:
        raise ReplyError(f"The decision is not valid: {shorten(explain(error), 400)}") from None
    if isinstance(decision, Act):
        _check(decision.operation, state)
        decision = decision.model_copy(update={"operation": _on_the_page(decision.operation, state, scale)})
    return decision


def read_tool_calls(calls: Sequence[str], state: AgentState, scale: float = 1) -> Decision:
    """Return one decision for all of a reply's tool calls. Only records can be joined."""
    first, *others = decisions = [read_decision(call, state, scale) for call in dict.fromkeys(calls)]
    if not others:
        return first
    extracts = [each for each in decisions if isinstance(each, Extract)]
    if len(extracts) < len(decisions):
        raise ReplyError(
            f"The reply holds {len(decisions)} tool calls, and none of them was carried out. "
            "Make only the first now, and the others in later answers"
        )
    return Extract(reason=first.reason, records=tuple(record for each in extracts for record in each.records))


def _on_the_page(operation: BrowserOperation, state: AgentState, scale: float) -> BrowserOperation:
    width, height = (round(side * scale) for side in state.snapshot.viewport)

    def unscaled(holder: Holder) -> dict[str, float] | None:
        if isinstance(holder, FormField) or not holder.point:
            return None
        x, y = holder.point
        if width and not (0 <= x < width and 0 <= y < height):
            raise ReplyError(
                f"The point ({x:g}, {y:g}) is outside the page, which shows {width} by {height} pixels"
            )
        return {"x": round(x / scale, 1), "y": round(y / scale, 1)}

    return operation.amended(unscaled)


def _decision_of(data: dict[str, Any]) -> Decision:
    keys = {fold(key): value for key, value in data.items() if value is not None}
    reason = str(keys.get("reason", ""))
    wrapped = [value for key, value in keys.items() if key != "reason"]
    if len(wrapped) == 1 and isinstance(wrapped[0], dict) and "operation" not in keys:
        return _decision_of({"reason": reason} | wrapped[0])  # Such as {"decision": {...}}.

    named = next((str(keys[key]) for key in _KIND_KEYS if key in keys), None)
    kind = fold(named) if named else next((kind for key, kind in _PAYLOADS.items() if key in keys), None)
    if kind == "stop":
        if keys.get("records"):
            raise ReplyError("stop takes no records. Give them with extract, and stop afterwards")
        return Stop(reason=reason)
    if kind == "follow":
        return Follow(reason=reason, url=_needed(keys, "url", kind))
    if kind == "extract":
        return Extract(reason=reason, records=_decoded(_needed(keys, "records", kind)))
    if kind == "act":
        return Act(reason=reason, operation=read_operation(_decoded(_needed(keys, "operation", kind))))
    if "type" in keys and "kind" not in keys:
        return Act(reason=reason, operation=read_operation(data))
    problem = f"Unknown kind {quote(shorten(named, 40))}" if named else "kind is missing"
    raise ReplyError(f"{problem}. kind is one of {', '.join(_KINDS)}")


def _needed(keys: dict[str, Any], key: str, kind: str) -> Any:
    if not keys.get(key):
        raise ReplyError(f"{kind} needs {key}")
    return keys[key]


def _decoded(value: Any) -> Any:
    """Some models write a nested argument of a tool call as JSON text."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _check(operation: BrowserOperation, state: AgentState) -> None:
    count = len(state.snapshot.elements)
    for index in (holder.element_index for holder in operation.holders):
        if index is not None and state.snapshot.element(index) is None:
            known = f"its elements are 1 to {count}" if count else "it has no elements"
            raise ReplyError(
                f"Element index {index} not found on this page: {known}", kind=FailureKind.MISSING_INDEX
            )
