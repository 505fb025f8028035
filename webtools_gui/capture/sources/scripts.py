"""Telling from a script's text what it is about to do to an element."""

import re
from typing import Any

MAY_ACT = re.compile(r"\.click\(\)|dispatchEvent\(|\.selectOptions\(")
"""A script that has none of these is taken for a read."""
SETS_VALUE = re.compile(r"\.(value|selected|selectedIndex|textContent)\s*=[^=]|[sS]et(ter)?\.call\(")
LONGEST_SCRIPT = 20_000
"""A longer one is a library that is being put into the page."""
_LONGEST_CLICK = 200


def keys_for(script: str, element: dict[str, Any]) -> dict[str, Any] | None:
    """The operation of a script that is handed an element, if it is plain beforehand."""
    if SETS_VALUE.search(script) and element["is_select"]:
        return {"Type": "Select", "Value": ""}
    if SETS_VALUE.search(script) and element["takes_text"]:
        return {"Type": "Type", "Value": ""}
    is_click = (
        len(script) < _LONGEST_CLICK
        and ".click()" in script
        and not re.search(r"\bif\b|\?", script.partition("//#")[0])
    )
    return {"Type": "Click"} if is_click else None
