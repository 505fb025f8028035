"""The error of a call to Playwright's driver as a failure, and the code around the call."""

import re
from typing import Any

from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.program import bounded_output
from webtools_gui.redaction.source_code import without_common_passwords

_LINES_AROUND = 6
_LONGEST_LINE = 300
_LAST_WORD = re.compile(r"""[^\s"'`]+$""")
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
# Playwright tells why an element would not do only in the words of its log.
_OBSTACLE = re.compile(r"(<.*?) intercepts pointer events|element is (not \w+|outside of the viewport)")
_FOUND = re.compile(r'unexpected value (".{0,200}")$', re.MULTILINE)


def failure_of_call(message: str, log: list[str], *, has_selector: bool) -> Failure:
    """Playwright's message, with the cause that its log gives."""
    message = plain(message).strip()
    first, story = message.partition("\n")[0], plain("\n".join([message, *log]))
    if "strict mode violation" in story:
        return Failure(first.rstrip(":"), FailureKind.AMBIGUOUS)
    if obstacles := _OBSTACLE.findall(story):
        cover, state = obstacles[-1]
        cause = f"is covered by {cover.partition(' from <')[0]}" if cover else f"is {state}"
        return Failure(f"{first} The element {cause}.", FailureKind.REFUSED)
    if "net::ERR_" in first:
        return Failure(first, FailureKind.NETWORK)
    if "has been closed" in first:
        return Failure(first, FailureKind.CLOSED)
    if found := _FOUND.findall(story):
        return Failure(f"{first.rstrip('.')}. It found {found[-1]}.", _kind_of(first))
    if has_selector and "waiting for" in story and "resolved to" not in story:
        return Failure(f"{first} No element matched.", FailureKind.NOT_FOUND)
    return Failure(first, _kind_of(first))


def _kind_of(message: str) -> FailureKind:
    return FailureKind.TIMEOUT if "Timeout" in message else FailureKind.OTHER


def whole_error(message: str, log: list[str]) -> str:
    """Return a message as Playwright's clients print it, with the call log."""
    lines = [f"  - {line.strip().removeprefix('- ')}" for line in log]
    story = [message.strip(), *(["Call log:", *lines] if lines and "Call log:" not in message else [])]
    return bounded_output(plain("\n".join(story)))


def plain(text: str) -> str:
    """Return text without a terminal's colours."""
    return _COLOURS.sub("", text)


def code_around(source: str, line: int) -> dict[str, Any]:
    """The fields of a `ProgramCall` that show a line of a source file."""
    first = max(1, line - _LINES_AROUND)
    lines = source.split("\n")[first - 1 : line + _LINES_AROUND]
    shown = without_common_passwords("\n".join(map(_shortened, lines))).split("\n")
    return {"code": tuple(shown), "first_line": first}


def _shortened(line: str) -> str:
    """A long line loses the whole word at the cut, as half a secret is not masked."""
    line = line.rstrip("\r")
    return line if len(line) <= _LONGEST_LINE else _LAST_WORD.sub("", line[:_LONGEST_LINE])
