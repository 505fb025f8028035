"""How the window words steps, runs and figures. No Qt."""

from http import HTTPStatus

from webtools_gui.model.run import Run, Source, Step, StepStatus
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import counted as counted

SOURCES = {
    Source.PERSON: "you",
    Source.RULES: "rules",
    Source.MODEL: "model",
    Source.SEQUENCE: "sequence",
    Source.OUTSIDE: "outside agent",
    Source.CUSTOM: "custom brain",
}
_TO_THE_USER = {
    "The person changed your decision": "You changed the decision",
    "The person chose this": "You chose this",
    "The person stopped this run": "You stopped this run",
    "The person skipped this step": "You skipped this step",
}
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


def duration(milliseconds: float) -> str:
    return f"{milliseconds:.0f} ms" if milliseconds < 999.5 else f"{milliseconds / 1000:.1f} s"


def http_status(code: int) -> str:
    return f"{code} {_PHRASES.get(code, '')}".strip()


def totals(run: Run) -> list[str]:
    """Return a run's figures. Such as `12 steps`, `3,410 tokens` and `$0.0040`, less those that are zero."""
    figures = [counted(run.steps, "step")]
    figures += [counted(n, noun) for n, noun in ((run.records, "record"), (run.usage.tokens, "token")) if n]
    return [*figures, f"${run.usage.cost:.4f}"] if run.usage.cost else figures


def outcome_of(step: Step) -> str:
    """A step's outcome in a few words."""
    if step.outcome is None:
        return "Not finished"
    words = step.outcome.status.replace("_", " ").capitalize()
    return f"{words}: {step.outcome.error}" if step.outcome.error else words


def for_user(notice: str) -> str:
    """Return a notice as the user reads it. It is stored as the agent read it."""
    for to_agent, to_user in _TO_THE_USER.items():
        if notice.startswith(to_agent):
            return to_user + notice.removeprefix(to_agent)
    return notice


def messages_of(step: Step | None, page: Snapshot, *, with_error: bool = True) -> tuple[str, str]:
    """The failure and the notices of a step and its page, and the tone in which to say them."""
    outcome = step.outcome if step else None
    errors = [for_user(each) for each in (page.error, outcome.error if outcome else None) if each]
    if outcome and outcome.error and not with_error:
        errors = [each for each in errors if each != for_user(outcome.error)]
    notices = map(for_user, [*page.notices, *(outcome.notices if outcome else ())])
    remarks = dict.fromkeys(filter(None, [*errors, *notices]))
    if outcome and outcome.status is StepStatus.IN_DOUBT:
        return " · ".join(remarks), "warning"
    return " · ".join(remarks), "error" if any(errors) else "info"
