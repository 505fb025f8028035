"""The scripts by which a DevTools client acts on an element, in place of sending input."""

import re
from typing import Any

from webtools_gui.capture.script_text import LONGEST_SCRIPT
from webtools_gui.model.operation import OperationType

SENDS_INPUT = re.compile(r"\.click\(\)|dispatchEvent\(|\.selectOptions\(")

_SETS_VALUE = re.compile(r"\.(value|selected|selectedIndex|textContent)\s*=[^=]|[sS]et(ter)?\.call\(")
_PUPPETEER_EVALUATE = re.compile(r"sourceURL=pptr:(?:evaluate|%24%24?eval|\$\$?eval)")
_LONGEST_CLICK = 200


def may_act(message: str) -> bool:
    """Whether a command's script is worth a closer look. Any other is taken for the client's own reading."""
    patterns = SENDS_INPUT, _SETS_VALUE, _PUPPETEER_EVALUATE
    return len(message) < LONGEST_SCRIPT and any(pattern.search(message) for pattern in patterns)


def is_programs_own(script: str) -> bool:
    """Only Puppeteer says so. A client's own scripts change the page too, as when they draw highlights."""
    _, *callers = _PUPPETEER_EVALUATE.split(script, maxsplit=1)
    return any("node_modules%2Fpuppeteer" not in caller for caller in callers)


def operation_on(script: str, element: dict[str, Any]) -> OperationType | None:
    """Return what a script does to the element that it is handed, if that is plain beforehand."""
    if _SETS_VALUE.search(script) and (element["is_select"] or element["takes_text"]):
        return OperationType.SELECT if element["is_select"] else OperationType.TYPE
    is_short = len(script) < _LONGEST_CLICK
    has_condition = re.search(r"\bif\b|\?", script.partition("//#")[0])
    return OperationType.CLICK if is_short and ".click()" in script and not has_condition else None
