"""What providers demand of a tool's or a response format's schema, from the 400s that they answer with."""

import re


def objections_to(schema, *, anthropic=True):
    """`anthropic` adds its rule for the names of keys."""
    found = [f"{key} at the top level" for key in ("oneOf", "anyOf", "allOf", "enum", "not") if key in schema]
    found += ["the top level is no object"] if schema.get("type") != "object" else []
    return found + list(_within(schema, anthropic))


def _within(schema, anthropic):
    properties, kind = schema.get("properties", {}), schema.get("type")
    if kind == "array" and not isinstance(schema.get("items"), dict):
        yield "array schema missing items"  # OpenAI, Azure and Gemini
    if kind == "object" and "properties" not in schema:
        yield "object schema missing properties"  # OpenAI and Azure
    if isinstance(kind, list):
        yield "a list of types"  # Gemini behind an OpenAI-compatible address, as are the next two
    yield from (key for key in ("$ref", "$defs", "definitions", "prefixItems", "const") if key in schema)
    yield from (
        f"{name} is required and not defined" for name in schema.get("required", ()) if name not in properties
    )
    if anthropic:
        yield from (
            f"the key {name}" for name in properties if not re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name)
        )
    for inner in (
        *properties.values(),
        *schema.get("anyOf", ()),
        schema.get("items"),
        schema.get("additionalProperties"),
    ):
        if isinstance(inner, dict):
            yield from _within(inner, anthropic)
