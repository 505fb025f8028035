"""The numbers by which a prompt lists a page's elements. They change between two runs on the same page."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from webtools_gui.model_calls.replies import UNEXPECTED

ELEMENT_NUMBER = re.compile(r"\*?\[(\d+)\](?=<)|\[(\d+-\d+)\]|\[ref=(\w+)\]|\buid=(\w+)")
"""browser-use's, with its star for a new one; Stagehand's; Playwright's; chrome-devtools-mcp's."""

_ARGUMENT = re.compile(
    r'("(?:index|element_?(?:[Ii]ndex|[Ii]d)|(?:\w+_)?(?:ref|uid|target)|\w+(?:Ref|Uid|Target))"\s*:\s*"?)'
    r'([\w-]+)(?=["\s,}])'
)
_WRITTEN_BY_MODEL = ("input", "args", "arguments", "completion")
"""Where a reply holds the model's JSON as an object. An `index` elsewhere is the API's own."""


def pair_numbers(recorded: str, live: str) -> Iterator[tuple[str, str]]:
    """Yield each element's earlier number and its current one, from lines that differ in nothing else."""
    earlier, current = (map("".join, ELEMENT_NUMBER.findall(line)) for line in (recorded, live))
    yield from zip(earlier, current, strict=False)


def renumber(reply: str, numbers: Mapping[str, str]) -> str:
    """Return a recorded reply whose actions name their elements by the current `numbers`."""

    def in_text(text: str) -> str:
        return _ARGUMENT.sub(lambda found: found[1] + numbers.get(found[2], found[2]), text)

    def in_value(value: Any, key: str = "") -> Any:
        if isinstance(value, dict) and key in _WRITTEN_BY_MODEL:
            return json.loads(in_text(json.dumps(value)))
        if isinstance(value, dict):
            return {name: in_value(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [in_value(each) for each in value]
        return in_text(value) if isinstance(value, str) else value

    if any(earlier != current for earlier, current in numbers.items()):
        with suppress(*UNEXPECTED):
            return json.dumps(in_value(json.loads(reply)), ensure_ascii=False)
    return reply
