"""Telling from a script's text whether it changes the page."""

import re

from webtools_gui.capture.events import ScriptEffect
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.text import shorten

LONGEST_SCRIPT = 20_000
"""A longer one is a library that is being put into the page."""

_STRINGS = re.compile(r"""'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+"|`(?:\\.|[^`\\])*+`|//# .*""")
_CHANGES = re.compile(
    r"\.(?:submit|requestSubmit|reset|remove|removeChild|append|appendChild|prepend|replaceWith|replaceChildren"
    r"|insertAdjacent\w+|insertBefore|(?:set|remove|toggle)Attribute|(?:set|remove)Item|(?:push|replace)State"
    r"|sendBeacon|showModal|execCommand|scrollTo|scrollBy)\s*\("
    r"|\b(?:fetch|scrollTo|scrollBy|classList\.(?:add|toggle)|Storage\.clear|location\.(?:assign|replace|reload))\s*\("
    r"|(?:\.(?:innerHTML|outerHTML|innerText|cookie|scrollTop|scrollLeft|disabled|hidden)|\.style\.\w+"
    r"|\blocation(?:\.\w+)?|Storage\.\w+)\s*=(?![=>])"
)
_ASSIGNS = re.compile(r"(?:\.\w+|\])\s*(?:[-+]?=(?![=>])|\+\+|--)")
_CALLED = re.compile(r"(?<![\w$])([A-Za-z_$][\w$]*+)\s*+\(")
_READS = re.compile(
    r"(?:get|query|is|has|to|find|match|parse|from|index|last|trim|pad|starts|ends|check)(?:[A-Z]\w*)?"
    r"|if|for|while|switch|catch|function|return|typeof|async|await|of|in|map|flatMap|flat|filter|forEach|reduce"
    r"|some|every|includes|slice|split|join|concat|replace|replaceAll|sort|reverse|push|at|substring|test|exec"
    r"|keys|values|entries|stringify|closest|matches|contains|elementFromPoint|min|max|round|floor|ceil|abs|now"
    r"|then|resolve|setTimeout|requestAnimationFrame|log|String|Number|Boolean|Array|Set|Map|Date|URL|Promise"
)


def effect_of(script: str) -> ScriptEffect | None:
    """Return None for a script that only reads."""
    if len(script) >= LONGEST_SCRIPT:
        return None
    code = _STRINGS.sub("''", script)
    if _CHANGES.search(code):
        return ScriptEffect.CHANGES
    is_read = not _ASSIGNS.search(code) and all(map(_READS.fullmatch, _CALLED.findall(code)))
    return None if is_read else ScriptEffect.UNKNOWN


def unrepeatable(description: str) -> BrowserOperation:
    return BrowserOperation(type=OperationType.UNREPEATABLE, value=description)


def as_operation(script: str) -> BrowserOperation:
    """Its strings are left out, since one may be a password."""
    code = " ".join(_STRINGS.sub(lambda found: "" if found[0].startswith("//") else "'…'", script).split())
    return unrepeatable(f"It ran a script that changes the page: {shorten(code, 120)}")
