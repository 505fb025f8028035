"""A JSON Schema in the form that every provider takes.

It may allow more than the original does, and never less. A record is still checked against the original.
"""

import re
from typing import Any
from urllib.parse import unquote

JsonSchema = dict[str, Any]

_MOST_REFERENCES = 500
"""Definitions that use each other twice over would otherwise double the schema with each one."""
_PLAIN_NAME = re.compile(r"[a-zA-Z0-9_.-]{1,64}")
_OF_ANY_TYPE = ("description", "default", "enum")
_OF_TYPE = {
    "string": ("minLength", "maxLength", "pattern", "format"),
    "integer": ("minimum", "maximum"),
    "number": ("minimum", "maximum"),
    "array": ("minItems", "maxItems"),
}


def portable_schema(schema: JsonSchema, *, plain_names: bool = False) -> JsonSchema:
    """Return a schema that every provider takes.

    It has no references, tuples or lists of types. Each array has `items`, and each object `properties`.

    With `plain_names`, an object leaves open those of its keys that Anthropic refuses, such as `unit price`.
    """
    return _Rewriter(schema, plain_names).rewrite(schema, ("#",))


class _Rewriter:
    def __init__(self, root: JsonSchema, plain_names: bool) -> None:
        self._root = root
        self._plain_names = plain_names
        self._references_left = _MOST_REFERENCES

    def rewrite(self, schema: object, within: tuple[str, ...]) -> JsonSchema:
        """Return the portable form of one schema.

        `within` are the references that are being written out, so that a recursive one ends.
        """
        if not isinstance(schema, dict):
            return {}
        if isinstance(reference := schema.get("$ref"), str):
            self._references_left -= 1
            is_endless = reference in within or self._references_left < 0
            named = {} if is_endless else self._named_by(reference)
            beside = {key: value for key, value in schema.items() if key != "$ref"}
            return self.rewrite(named | beside, (*within, reference))
        if len(parts := schema.get("allOf") or []) == 1 and isinstance(parts[0], dict):
            beside = {key: value for key, value in schema.items() if key != "allOf"}
            return self.rewrite(parts[0] | beside, within)
        kept = {key: schema[key] for key in _OF_ANY_TYPE if key in schema}
        if "const" in schema:
            kept["enum"] = [schema["const"]]
        kinds = schema.get("type") or ("object" if "properties" in schema else ())
        if isinstance(kinds, str):
            return self._of_type(kinds.lower(), schema, within) | kept
        options = [self._of_type(kind, schema, within) for kind in kinds] or [
            self.rewrite(each, within) for each in schema.get("anyOf") or schema.get("oneOf") or ()
        ]
        return ({"anyOf": options} if options else {}) | kept

    def _named_by(self, reference: str) -> JsonSchema:
        found: Any = self._root if reference == "#" or reference.startswith("#/") else None
        for name in reference.split("/")[1:]:
            key = unquote(name).replace("~1", "/").replace("~0", "~")
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}

    def _of_type(self, kind: str, schema: JsonSchema, within: tuple[str, ...]) -> JsonSchema:
        typed = {"type": kind} | {key: schema[key] for key in _OF_TYPE.get(kind, ()) if key in schema}
        if kind == "array":
            typed["items"] = {} if "prefixItems" in schema else self.rewrite(schema.get("items"), within)
        return typed | self._keys_of(schema, within) if kind == "object" else typed

    def _keys_of(self, schema: JsonSchema, within: tuple[str, ...]) -> JsonSchema:
        required = schema["required"] if isinstance(schema.get("required"), list) else []
        given = schema.get("properties") or {}
        given = given | {name: {} for name in required if name not in given}
        properties = {
            name: self.rewrite(each, within)
            for name, each in given.items()
            if not self._plain_names or _PLAIN_NAME.fullmatch(name)
        }
        keys: JsonSchema = {"properties": properties}
        if required := [name for name in required if name in properties]:
            keys["required"] = required
        # Some servers that enforce a schema allow no other key unless it says so.
        has_unlisted = len(properties) < len(given) or any(
            key in schema for key in ("patternProperties", "allOf", "anyOf", "oneOf")
        )
        others = True if has_unlisted else schema.get("additionalProperties", None if properties else True)
        if others is not None:
            keys["additionalProperties"] = (
                others if isinstance(others, bool) else self.rewrite(others, within)
            )
        return keys
