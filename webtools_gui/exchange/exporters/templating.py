"""The fixed parts of an export: its outline, and helper functions, of which a script gets those it calls."""

import keyword
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_FOLDER = Path(__file__).parent / "templates"
_DEFINITION = re.compile(r"^(?:async )?(?:def|function|Task|int|string|void) (\w+)(?:<\w+>)?\(", re.MULTILINE)
_BETWEEN_HELPERS = re.compile(r"\n\n+(?=\S)")

_environment = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=lambda name: ".html" in (name or ""),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def render_template(template: str, **values: object) -> str:
    return _environment.get_template(template).render(values)


def helpers_for(called: Iterable[str], *files: str) -> list[str]:
    """The source of each helper that is called, or that one of those calls, in the files' order."""
    sources = {name: source for file in files for name, source in _helpers_in(file).items()}
    needed = [name for name in called if name in sources]
    for name in needed:
        inner = re.findall(r"(?<![\w.])(\w+)\(", sources[name])
        needed += {other for other in inner if other in sources and other not in needed}
    return [source for name, source in sources.items() if name in needed]


@cache
def reserved_names() -> frozenset[str]:
    """What no variable may be called: the three languages' words, and the names that the templates use."""
    words = (_FOLDER / "reserved.txt").read_text(encoding="utf-8").split()
    helpers = (name for file in _FOLDER.glob("*.py.in") for name in _helpers_in(file.name))
    return frozenset((*keyword.kwlist, *words, *helpers))


@cache
def _helpers_in(file: str) -> dict[str, str]:
    blocks = _BETWEEN_HELPERS.split((_FOLDER / file).read_text(encoding="utf-8").strip())
    return {found[1]: block for block in blocks if (found := _DEFINITION.search(block))}
