"""Whether a failure says nothing of the agent, because its browser or its model's provider failed."""

import re

from webtools_gui.model.errors import FailureKind
from webtools_gui.model.model_call import ModelCall, ReplyEnding
from webtools_gui.model.run import Step
from webtools_gui.runs.view import RunView

_PROVIDERS_STATUSES = (401, 402, 403, 404, 408, 409, 429)
_ABOUT_THE_SERVICE = re.compile(
    r"api[ _-]?key|credential|authenticat|(security|access|bearer) token|credit|balance|billing|payment|quota"
    r"|(usage|rate|spend\w*)[ _]limit|throttl|overload|capacity|suspended|deactivated|decommissioned"
    r"|(account|organi[sz]ation|project)\b.{0,40}\b(disabled|restricted|verified|blocked)"
    r"|(location|country|region)\b.{0,40}\bnot supported|not (available|supported) in your"
    r"|access to the model",
    re.IGNORECASE,
)
"""Providers give these a 400, as they do a request that the program got wrong. Only the words tell."""
_ABOUT_THE_REQUEST = re.compile(
    r"context[ _](size|length|window|limit)|too long|too many tokens|max_\w*tokens|tool_use_failed"
    r"|failed to call a function|tool call validation|content[ _](filter|policy|management)",
    re.IGNORECASE,
)
_GAVE_UP = re.compile(r"time[ds]? ?out|AbortError|deadline", re.IGNORECASE)


async def breakage_of(view: RunView, steps: list[Step]) -> str | None:
    """Return why a failure is not the agent's: its browser went, or its provider had the last word."""
    for step in steps:
        if step.outcome and step.outcome.error_kind is FailureKind.BROWSER_GONE:
            return step.outcome.error
    asking = [step for step in steps if step.calls][-2:]
    calls = [call for step in asking for call in await view.calls(step) if call.api]
    if calls and calls[-1].ending is ReplyEnding.ABANDONED and _was_ended(view):
        # The time limit cut this call short. That is the provider's doing only if it never answered at all.
        cut, seconds = calls.pop(), (view.run.updated_at - view.run.created_at).total_seconds()
        if not calls and cut.usage.duration_ms / 1000 > seconds / 2:
            return "Its model did not answer its first call within the time limit"
    elif calls and calls[-1].ending is ReplyEnding.ABANDONED:
        ending = await view.program_call(steps[-1])
        if not (ending and _GAVE_UP.search(ending.output[-2000:])):
            calls.pop()  # The program left for a reason of its own.
    return not_asked(calls[-1]) if calls and _is_providers_fault(calls[-1]) else None


def not_asked(call: ModelCall) -> str:
    return f"Its model could not be asked. {call.error}"


def _was_ended(view: RunView) -> bool:
    return (view.run.exit_status or 0) < 0


def _is_providers_fault(call: ModelCall) -> bool:
    if not call.error:
        return False
    if call.status is None or call.status in _PROVIDERS_STATUSES or call.status >= 500:
        return True
    if _ABOUT_THE_REQUEST.search(call.error):
        return False
    # Below 400, the reply had begun well and then broke off, or carried an error.
    return call.status < 400 or bool(_ABOUT_THE_SERVICE.search(call.error))
