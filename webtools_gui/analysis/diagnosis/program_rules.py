"""Rules about another program's calls, and how it ended."""

import re
from collections.abc import AsyncIterator, Sequence
from functools import partial

from webtools_gui.analysis.diagnosis.finding import Finding, FindingKind
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.program import ProgramCall
from webtools_gui.model.run import Step
from webtools_gui.model.snapshot import Element
from webtools_gui.model.text import shorten
from webtools_gui.runs.view import RunView

_RESOLVED = re.compile(r"(?:resolved to|\d+\)) <([\w-]+)(.*)")


async def failed_locators(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    for step in steps:
        if not (step.outcome and step.outcome.error and step.after):
            continue
        if not (call := await view.program_call(step)) or not call.locator:
            continue
        page, kind = await view.snapshot(step.after), step.outcome.error_kind
        elements = [each for each in map(page.element, call.nearest) if each]
        if kind is not FailureKind.NOT_FOUND:
            elements = [each for each in elements if _is_match(each, call, is_live=bool(view.run.command))]
        near = [shorten(element.describe(), 120) for element in elements]
        what = shorten(call.locator, 200) + (f", in line {call.line}," if call.line else "")
        found = partial(
            Finding, steps=(step.number,), element=elements[0].index if elements else None, is_after=True
        )
        if kind is FailureKind.NOT_FOUND:
            nearest = f" The nearest element is {near[0]}." if near else ""
            lead = f"{what} matched nothing."
            yield found(FindingKind.NO_MATCH, lead + nearest, lead=lead)
        elif kind is FailureKind.AMBIGUOUS:
            among = f": {'; '.join(near)}" if near else ""
            lead = f"{what} matched several elements"
            yield found(FindingKind.SEVERAL_MATCHES, f"{lead}{among}.", lead=f"{lead}.")
        else:
            message = (
                f"{what} {f'matched {near[0]}, but ' if near else ''}failed: "
                f"{shorten(step.outcome.error, 300)}"
            )
            yield found(FindingKind.FAILED_STEP, message)


def _is_match(element: Element, call: ProgramCall, *, is_live: bool) -> bool:
    """Return whether the client's own log has the element. A trace's marks may be an earlier call's."""
    if not (logged := _RESOLVED.findall(call.error)):
        return is_live and "Call log" not in call.error
    words = (element.text or "")[:20].casefold()
    own = [text.casefold() for tag, text in logged if tag == element.tag]
    return any(element.is_field or words in text or (is_live and "…" in text) for text in own)


async def bad_ending(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    if view.run.exit_status:
        call = await view.program_call(steps[-1]) if steps else None
        output = call.output.strip() if call else ""
        error = call.uncaught_error if call else None
        what, lines = ("error", [error]) if error else ("words", output.splitlines())
        last = f" Its last {what}: {shorten(lines[-1], 200)}" if lines else ""
        yield Finding(FindingKind.PROGRAM_FAILED, f"{view.run.error}.{last}", (len(steps),))
