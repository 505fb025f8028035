"""What a step knows of the program that took it."""

import re
from typing import Any

from webtools_gui.model.base import Value

MAX_OUTPUT = 100_000
"""The characters of output that a step keeps."""
LEFT_OUT = "[WebTools left out some lines here]"

_UNCAUGHT = re.compile(r"(?:^Traceback .*\n(?:[ \t].*\n)+|^[ \t]*\^+\n\n)(\S.*)", re.M)
"""The first line of an error as Python or Node prints it. A call log or a stack may follow."""
HEARD_IN_PAGE = "heard in the page"
"""The method of a step whose call no hook saw."""
LATE_POPUP = "A pop-up was asked for but had not come when the page was read. A later step may show it"
"""A step's notice."""


class ActionTarget(Value):
    """Where a program is about to act: the tab and, if its call names one, the selector."""

    browser: str = ""
    """The DevTools address at which its browser can be watched."""
    tab_id: str = ""
    """Its DevTools target. A call to a context has none."""
    frame_url: str | None = None
    """None for the page itself."""
    selector: str = ""
    end_selector: str = ""
    """Where a drag ends."""
    is_heard_in_page: bool = False
    """The page has had it already, and its operation has its targets."""
    page: dict[str, Any] | None = None
    """What the page listener read when it heard it, unmasked."""
    is_strict: bool = False
    """The call fails if its selector matches several elements."""
    is_ref: bool = False
    """Its selector is our path to the node that the program named by a snapshot's ref."""


class ProgramCall(Value):
    """A call of a program under `webtools debug`, or of one that wrote a trace."""

    method: str = ""
    """Such as `click`, or `Input.dispatchMouseEvent`."""
    locator: str = ""
    """Such as `get_by_role("button", name="Buy")`."""
    file: str = ""
    line: int = 0
    code: tuple[str, ...] = ()
    """The lines around it."""
    first_line: int = 0
    """The number of the first of those."""
    nearest: tuple[int, ...] = ()
    """If it failed: the elements of the page afterwards that its locator matched, or came closest to."""
    error: str = ""
    """If it failed: the client's whole message, with its call log."""
    output: str = ""
    """What the program printed from this call until its next."""

    @property
    def uncaught_error(self) -> str | None:
        """The last in its output."""
        errors: list[str] = _UNCAUGHT.findall(self.output)
        return errors[-1].strip() if errors else None


def bounded_output(text: str) -> str:
    """Cut whole lines from the middle: a traceback is at the end, and half a secret is not masked."""
    if len(text) <= MAX_OUTPUT:
        return text
    head = text[: MAX_OUTPUT // 5].rpartition("\n")[0]
    tail = text[-MAX_OUTPUT * 3 // 5 :].partition("\n")[2]
    return f"{head}\n{LEFT_OUT}\n{tail}"
