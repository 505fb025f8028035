"""The part of the surface that the manual shows, which is all that a release promises.

A release adds its table to this folder:

    python -m tests.released.manual > tests/released/VERSION.json
"""

import functools
import inspect
import json
import re
from pathlib import Path

from tests.released.surface import surface

ROOT = Path(__file__).parents[2]
FOR_DEVELOPERS = ("architecture.md", "contributing.md")
HOMONYMS = {
    "AgentEngine": "brain breakpoints calls close count drop hints mask note output perform refresh take",
    "AgentState": "session",
    "Browser": "close options",
    "BrowserSession": "ask",
    "RunView": "note",
    "Step": "activity calls state",
    "Workbench": "connect",
}
"""Members whose names the manual uses only for something else."""


def signature_of(shape):
    names = {}
    exec(f"def function{shape.removeprefix('async ')}: pass", names)
    return inspect.signature(names["function"])


@functools.cache
def _text():
    pages = [
        ROOT / "README.md",
        *(each for each in ROOT.glob("docs/*.md") if each.name not in FOR_DEVELOPERS),
    ]
    return "\n".join(page.read_text(encoding="utf-8") for page in pages)


@functools.cache
def _code():
    """The manual's code: its blocks, and what it puts in backticks."""
    return "\n".join(re.findall(r"```.*?```|`[^`\n]+`|^    [^\n]*", _text(), re.S | re.M))


def _has(pattern):
    return re.search(pattern, _code()) is not None


def is_shown(name):
    if name.startswith("mcp "):
        return True  # The manual gives the rule by which each operation is a tool.
    if " " in name:
        owner, word = name.split()[0], name.split()[-1]
        is_named = re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", _text())
        return bool(is_named) and (" is a " not in name or is_shown(owner))
    owner, _, member = name.rpartition(".")
    if not owner:
        return _has(rf"\b{member}\b")
    if member.startswith("__"):
        return member in ("__aenter__", "__aexit__")
    return member not in HOMONYMS.get(owner, "").split() and _has(rf"[.`]{member}\b|\b{member}=")


def as_shown(name, shape):
    """Return a shape without the optional parameters that the manual lacks, or `class` if none calls it."""
    if "(" not in shape or name.startswith(("webtools", "mcp ")):
        return shape
    if name.rpartition(".")[2][0].isupper() and not _has(rf"\b{name}\("):
        return "class"
    kept = []
    for each in reversed(signature_of(shape).parameters.values()):
        holds_a_place = each.kind is not each.KEYWORD_ONLY and any(k.kind is each.kind for k in kept)
        if each.default is each.empty or holds_a_place or _has(rf"[`( ]{each.name}[`=,)]"):
            kept.insert(0, each)
    text = str(inspect.Signature(kept)).replace("Ellipsis", "...")
    return f"async {text}" if shape.startswith("async") else text


def shown_surface():
    return {name: as_shown(name, shape) for name, shape in surface().items() if is_shown(name)}


if __name__ == "__main__":
    print(json.dumps(shown_surface(), indent=0))
