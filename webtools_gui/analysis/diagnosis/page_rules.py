"""Rules about the pages that a run met."""

import re
from collections.abc import AsyncIterator, Sequence
from functools import partial
from urllib.parse import urlsplit

from webtools_gui.analysis.diagnosis.cache import remembered
from webtools_gui.analysis.diagnosis.finding import Finding, FindingKind
from webtools_gui.model.doings import operation_of, resolve
from webtools_gui.model.operation import OperationType
from webtools_gui.model.placeholders import secret_names
from webtools_gui.model.run import PageRef, Step
from webtools_gui.model.snapshot import Effect, Snapshot
from webtools_gui.model.text import shorten
from webtools_gui.runs.view import RunView

_SHORT_PAGE = 1500
"""A longer page that has these words is writing about them."""
_CHALLENGE = re.compile(
    r"not a robot|(verify|confirm|prove) (that )?you(’re|'re| are) (a )?human|\bI am human|unusual traffic"
    r"|(solve|complete|enter|type|answer|pass) (the|this|a) \w*captcha|select all (images|squares)",
    re.IGNORECASE,
)
"""What a challenge says. The badge of one that is invisible only names its maker."""
_LOGIN = re.compile(r"(log|sign)[ _-]?(in|on|up|out|off)\b|register", re.IGNORECASE)
_LOGIN_DEMAND = re.compile(
    r"(log|sign) ?in (to (continue|view|see|read|access)|first|(is )?required)|must (be )?(log|sign)",
    re.IGNORECASE,
)


async def blocking_pages(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    """A CAPTCHA or a demand to log in, which the run did not get past."""
    sending = [step for step in steps if step.outcome and Effect.SENT_DATA in step.outcome.effects]
    last_login = max((step.number for step in steps if _types_secret(step)), default=0)
    pages = [(1, steps[0].before, view.run.start_url)] if steps else []
    pages += [(step.number, step.after, _destination(step)) for step in steps if operation_of(step.decision)]
    seen = set()
    for number, page, destination in pages:
        if page is None or (page.signature, destination) in seen:
            continue
        seen.add((page.signature, destination))
        wall = await remembered(view, (page, destination), partial(_blocker_at, view, page, destination))
        where = shorten(page.url, 200)
        # It got past, or had no need to, if it sent a form later and ended somewhere else.
        has_left = (end := steps[-1].after) is not None and urlsplit(end.url).path != urlsplit(page.url).path
        if has_left and sending and sending[-1].number > number:
            continue
        if wall is FindingKind.CAPTCHA:
            message = f"A CAPTCHA stood in the way at {where}. Take over to answer it."
            yield Finding(FindingKind.CAPTCHA, message, (number,))
        elif number > last_login and wall:
            message = f"A login wall at {where}, and the run never logged in. Take over to do so."
            yield Finding(FindingKind.LOGIN_WALL, message, (number,))
    if sending and (last := sending[-1]).number > last_login and await _was_logged_out(view, last):
        message = f"{last.decision.describe()} led to a login page: the run was not, or no longer, logged in."
        yield Finding(FindingKind.LOGIN_WALL, message, (last.number,))


async def _blocker_at(view: RunView, page: PageRef, destination: str | None) -> FindingKind | None:
    snapshot = await view.snapshot(page)
    if _is_captcha(snapshot):
        return FindingKind.CAPTCHA
    return FindingKind.LOGIN_WALL if _is_login_wall(snapshot, destination) else None


def _types_secret(step: Step) -> bool:
    operation = operation_of(step.decision)
    return any(secret_names(holder.value or "") for holder in operation.holders) if operation else False


def _destination(step: Step) -> str | None:
    """The address that a step meant to open."""
    base = step.before.url if step.before else ""
    operation = operation_of(step.decision, base)
    if operation and operation.type is OperationType.NAVIGATE:
        return operation.value
    mark = operation.target.fingerprint if operation and operation.target else None
    return resolve(base, mark.href) if mark and mark.href and not _LOGIN.search(mark.text) else None


def _is_captcha(snapshot: Snapshot) -> bool:
    for each in snapshot.elements:
        words = f"{each.text} {each.name} {each.placeholder}".lower()
        asks_for_text = (
            each.tag == "input" and each.takes_text and "captcha" in words and "response" not in words
        )
        if asks_for_text or (each.is_field and _CHALLENGE.search(words)):
            return True
    is_short = len(snapshot.content) < _SHORT_PAGE
    return is_short and bool(_CHALLENGE.search(f"{snapshot.title} {snapshot.content}"))


async def _was_logged_out(view: RunView, step: Step) -> bool:
    """Return whether a form with no password led to a login, though it was not one to log out."""
    if not (step.before and step.after and step.outcome and Effect.SENT_DATA in step.outcome.effects):
        return False
    if _LOGIN.search(step.decision.describe()) or not _LOGIN.search(f"{step.after.url} {step.after.title}"):
        return False
    pages = [await view.snapshot(each) for each in (step.before, step.after)]
    return [any(each.type == "password" for each in page.elements) for page in pages] == [False, True]


def _is_login_wall(snapshot: Snapshot, destination: str | None) -> bool:
    if snapshot.status_code == 401:
        return True
    if not any(each.type == "password" for each in snapshot.elements):
        return False
    was_diverted = (
        destination is not None
        and not _LOGIN.search(destination)
        and urlsplit(snapshot.url).path.rstrip("/") not in destination
    )
    return was_diverted or snapshot.status_code == 403 or bool(_LOGIN_DEMAND.search(snapshot.content))
