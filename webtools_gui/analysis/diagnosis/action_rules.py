"""Rules about what the steps did."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Hashable, Sequence
from itertools import pairwise
from urllib.parse import urlsplit

from webtools_gui.analysis.diagnosis.agent_words import claim_of, task_of
from webtools_gui.analysis.diagnosis.cache import remembered
from webtools_gui.analysis.diagnosis.finding import Finding, FindingKind
from webtools_gui.matching.actions import action_of_step
from webtools_gui.model.activity import RequestEntry
from webtools_gui.model.decision import Act, Stop
from webtools_gui.model.doings import SCROLLS, can_run_twice
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.program import HEARD_IN_PAGE, LATE_POPUP
from webtools_gui.model.run import Outcome, PageRef, Source, Step, StepStatus
from webtools_gui.model.snapshot import Effect, Element, Snapshot
from webtools_gui.model.target import Fingerprint
from webtools_gui.model.text import quote, shorten
from webtools_gui.pictures.numbering import visible_boxes
from webtools_gui.runs.loops import loop_key
from webtools_gui.runs.view import RunView
from webtools_gui.turns.sent_page import sent_page

_NEAR_PIXELS = 24
_TURNS_OF_A_LOOP = 3
_REPEATED_ON_PURPOSE = (
    OperationType.EXPECT,
    OperationType.WAIT_FOR,
    OperationType.HOVER,
    OperationType.KEY_DOWN,
    OperationType.KEY_UP,
    OperationType.UNREPEATABLE,
)
_CONSENT = re.compile(r"\b(accept|allow|agree|reject)\b.*\b(cookies?|all)\b", re.IGNORECASE)
_EXCLUDING = re.compile(r"\b(except|but|not|other than|apart from|keep)\b", re.IGNORECASE)
_FILLERS = frozenset({"the", "and", "for", "from", "with", "into", "that", "this", "your"})


async def loops(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    turns: defaultdict[tuple[Hashable, Hashable, Hashable], list[Step]] = defaultdict(list)
    tried: set[Hashable] = set()
    news = [0]  # How many actions had been taken for the first time, up to each step.
    for step in steps:
        if (turn := loop_key(step)) and _may_loop(step):
            turns[turn, _imported_locators(step), await _pages_around(view, step)].append(step)
        action = action_of_step(step), _imported_locators(step)
        news.append(news[-1] + (action not in tried and _may_loop(step) and not _is_scroll(step)))
        tried.add(action)
    for (*_, pages), repeats in turns.items():
        first = repeats[0]
        if len(repeats) < _TURNS_OF_A_LOOP or not (first.before and first.outcome):
            continue
        # A run that does something new between each two, such as adding another item, is getting on.
        is_getting_on = all(news[a.number] < news[b.number] for a, b in pairwise(repeats[1:]))
        if is_getting_on and not first.outcome.error:
            continue
        if pages is None and (claim := await claim_of(view, steps)) and claim.is_success:
            continue  # It may have been paging through a list.
        how = "at the same address" if pages is None else "with the same result"
        message = f"A loop: {first.decision.describe()} ran {len(repeats)} times {how}."
        if first.outcome.error:
            message += f" It failed: {shorten(first.outcome.error, 200).rstrip('.')}."
        if banner := consent_button(await view.snapshot(first.before)):
            message += f" A cookie banner was open, and {quote(banner.text)} would close it."
        yield Finding(
            FindingKind.LOOP,
            message,
            tuple(step.number for step in repeats),
            banner.index if banner else None,
        )


def _is_scroll(step: Step) -> bool:
    return isinstance(step.decision, Act) and step.decision.operation.type in SCROLLS


def _may_loop(step: Step) -> bool:
    """A key such as Tab moves what a page's text does not show, and a check may be polled."""
    if not isinstance(step.decision, Act) or (step.outcome and step.outcome.error):
        return not isinstance(step.decision, Stop)
    operation = step.decision.operation
    if operation.type is OperationType.PRESS:
        return (operation.value or "").lower() == "enter"
    return operation.type not in _REPEATED_ON_PURPOSE


def _imported_locators(step: Step) -> Hashable:
    """Another tool's file does not say whether an element has twins, so only its locators tell them apart."""
    holders = step.decision.operation.holders if isinstance(step.decision, Act) else []
    return tuple(each.target.locators for each in holders if each.target and each.target.imported)


async def _pages_around(view: RunView, step: Step) -> Hashable | None:
    """Return what tells a step's pages from others at the same address, or None if nothing does."""
    assert step.before and step.after and step.outcome
    if step.outcome.error or await _is_read(view, step.before):
        return True
    # A history file has no page of ours, but may have the one that its model was sent, or a picture.
    sent = [page.text for call in await view.calls(step) if (page := sent_page(call.prompt))]
    return hash("".join(sent).replace("*[", "[")) if sent else step.before.screenshot


async def _is_read(view: RunView, page: PageRef) -> bool:
    async def has_content() -> bool:
        snapshot = await view.snapshot(page)
        return bool(snapshot.content or snapshot.elements)

    return await remembered(view, (_is_read, page.content, page.snapshot), has_content)


def consent_button(page: Snapshot) -> Element | None:
    return next((each for each in page.elements if _CONSENT.search(each.text)), None)


async def failures(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    for step in steps:
        if step.outcome is None or step.outcome.error is None:
            continue
        if isinstance(step.decision, Stop) or (
            step.after and (call := await view.program_call(step)) and call.locator
        ):
            continue  # The rules about programs say more.
        what, error = step.decision.describe(), shorten(step.outcome.error, 300)
        if step.outcome.status is StepStatus.IN_DOUBT:
            kind, message = FindingKind.IN_DOUBT, f"{what} was cut short, and may have reached the server."
        elif step.outcome.error_kind is FailureKind.CANCELLED:
            continue
        elif step.outcome.error_kind is FailureKind.MISSING_INDEX:
            kind, message = FindingKind.MISSING_INDEX, f"{what} named an index that the page did not have."
        else:
            kind, message = FindingKind.FAILED_STEP, f"{what} failed: {error}"
        yield Finding(kind, message, (step.number,))


async def actions_without_effect(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    worked = {
        action_of_step(step): step.number
        for step in steps
        if step.outcome and step.outcome.ok and not _operation_without_effect(step)
    }
    for step in steps:
        operation = await _idle_operation(view, steps, step)
        is_idle = operation and _should_change_page(operation) and not _missed(operation)
        if is_idle and worked.get(action_of_step(step), 0) < step.number:
            message = f"{step.decision.describe()} changed nothing on the page."
            yield Finding(FindingKind.NO_CHANGE, message, (step.number,))


async def _idle_operation(view: RunView, steps: Sequence[Step], step: Step) -> BrowserOperation | None:
    """Return a step's operation if its page was read, and was still the same when the next step began."""
    if not ((operation := _operation_without_effect(step)) and step.before):
        return None
    following = steps[step.number].before if step.number < len(steps) else None
    is_same = following is None or following.signature == step.before.signature
    if not (is_same and await _is_read(view, step.before)):
        return None
    # Nobody waited for such a step's page to be read, so what it did may stand under another.
    call = await view.program_call(step)
    return None if call and call.method == HEARD_IN_PAGE else operation


async def missed_clicks(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    """A press at a point reached no listed element, and the page did not answer it."""
    for step in steps:
        operation = await _idle_operation(view, steps, step)
        if not (operation and _missed(operation) and operation.point and step.before):
            continue
        (x, y), page = operation.point, await view.snapshot(step.before)
        what = f"{operation.type} at ({x:.0f}, {y:.0f})"
        gaps = [(box.distance_to(x, y), index) for index, box in visible_boxes(page).items()]
        gap, index = min((each for each in gaps if each[0] > 0), default=(math.inf, 0))
        if gap <= _NEAR_PIXELS and (near := page.element(index)):
            name = quote(near.text or near.placeholder or near.name or near.tag)
            message = f"{what} just missed {name}, element [{index}], by {math.ceil(gap)} px."
            yield Finding(FindingKind.JUST_MISSED, message, (step.number,), index)
        else:
            message = f"{what} clicked on nothing: no control is there, and the page did not change."
            yield Finding(FindingKind.CLICKED_NOTHING, message, (step.number,))


def _operation_without_effect(step: Step) -> BrowserOperation | None:
    """The operation of a step that worked, and left no trace."""
    if not (isinstance(step.decision, Act) and step.before and step.after and step.outcome):
        return None
    if LATE_POPUP in step.outcome.notices:
        return None
    is_same = step.before.signature == step.after.signature and step.before.signature
    is_quiet = step.outcome.ok and not set(step.outcome.effects) - {Effect.NAVIGATED}
    return step.decision.operation if is_same and is_quiet else None


def _missed(operation: BrowserOperation) -> bool:
    presses = operation.type in (OperationType.CLICK, OperationType.DRAG)
    is_listed = operation.element_index is not None or (operation.target and operation.target.fingerprint)
    return presses and bool(operation.point and operation.target) and not is_listed


def _should_change_page(operation: BrowserOperation) -> bool:
    if operation.type is OperationType.CLICK:
        mark = operation.target.fingerprint if operation.target else None
        element = mark and Element(index=0, tag=mark.tag, type=mark.type, role=mark.role)
        return not (element and (element.is_field or element.tag == "canvas"))  # A drawing cannot be read.
    if operation.type is OperationType.PRESS:
        return (operation.value or "").lower() == "enter"
    return operation.type in (OperationType.SUBMIT, OperationType.BACK, OperationType.FORWARD)


async def failed_requests(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    """A request of an action failed, and the same request did not succeed later."""
    standing: dict[tuple[str, str], list[Finding]] = {}
    for step in steps:
        for request in filter(_has_ended, await _calls_of(view, step)):
            key = request.method, request.url.partition("?")[0]
            if not request.failed:
                standing.pop(key, None)
            elif _may_matter(request, step, steps[-1]):
                result = f"HTTP {request.status}" if request.status else request.failure
                message = (
                    f"A request failed behind {step.decision.describe()}: "
                    f"{request.method} {shorten(request.url, 200)} gave {result}."
                )
                standing.setdefault(key, []).append(
                    Finding(FindingKind.FAILED_REQUEST, message, (step.number,))
                )
    for findings in standing.values():
        for finding in findings:
            yield finding


async def unanswered_requests(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    """A step waited in vain, while a request of the action before it had no answer.

    A page may hold a request open on purpose, so one that it has made before does not count.
    """
    waiting: dict[tuple[str, str], tuple[RequestEntry, Step]] = {}
    found: dict[tuple[str, str], Finding] = {}
    seen: set[tuple[str, str]] = set()
    for step in steps:
        outcome = step.outcome or Outcome()
        if outcome.ok and not can_run_twice(step.decision):
            waiting.clear()
        for request in await _calls_of(view, step):
            key = request.method, request.url.partition("?")[0]
            if _has_ended(request):
                waiting.pop(key, None)
                found.pop(key, None)
            elif key not in seen and step.after and _site_of(step.after.url) == _site_of(request.url):
                waiting[key] = request, step
            seen.add(key)
        if outcome.error_kind in (FailureKind.NOT_FOUND, FailureKind.TIMEOUT):
            for key, (request, asking) in waiting.items():
                message = (
                    f"A request had no answer when step {step.number} failed: "
                    f"{request.method} {shorten(request.url, 200)}, behind {asking.decision.describe()}."
                )
                numbers = tuple(sorted({asking.number, step.number}))
                found.setdefault(key, Finding(FindingKind.UNANSWERED_REQUEST, message, numbers))
    for finding in found.values():
        yield finding


def _has_ended(request: RequestEntry) -> bool:
    return bool(request.status or request.failure)


async def _calls_of(view: RunView, step: Step) -> list[RequestEntry]:
    async def read() -> list[RequestEntry]:
        requests = (await view.activity(step)).requests
        return [each for each in requests if each.kind in ("document", "fetch", "xhr")]

    return await remembered(view, (_calls_of, step.activity), read)


def _may_matter(request: RequestEntry, step: Step, last: Step) -> bool:
    # The browser aborts requests when it leaves a page, and when one turns into a download.
    if "ABORTED" in (request.failure or "") and (request.status or 0) < 400:
        return False
    is_last_page = last.after is not None and last.after.url == request.url
    if can_run_twice(step.decision):  # Our own step fails with its page. A program's does not.
        return is_last_page and request.kind == "document" and bool(step.outcome and step.outcome.ok)
    is_own_site = any(
        _site_of(page.url) == _site_of(request.url) for page in (step.before, step.after) if page
    )
    is_quiet = bool(step.before and step.after and step.before.signature == step.after.signature)
    if not is_own_site:  # Trackers are blocked and fail all the time.
        return is_last_page or (is_quiet and request.method != "GET") or (request.status or 0) >= 500
    # Applications ask for things that may well not be there, and an agent may try a link that is dead.
    is_probe = request.method in ("GET", "HEAD") and 400 <= (request.status or 0) < 500
    return not is_probe or is_last_page or is_quiet


def _site_of(url: str) -> list[str]:
    return (urlsplit(url).hostname or "").split(".")[-2:]


async def wrong_rows(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    """An element was used whose twin the task names, and that twin never was."""
    used, opened = used_places(steps), {step.after.url for step in steps if step.after}
    task = await task_of(view)
    for step in steps if task else ():
        if not (step.before and (mark := _used_mark(step)) and isinstance(step.decision, Act)):
            continue
        if mark.twins and step.source is not Source.PERSON:
            page = await view.snapshot(step.before)
            chosen = page.element(step.decision.operation.element_index)
            meant = chosen and intended_element(task, page, chosen, used)
            if chosen and meant and meant.href not in opened:
                message = (
                    f"Wrong row: {name_of(chosen)} was used in {chosen.context}, "
                    f"but the goal names the one in {meant.context}, element [{meant.index}]."
                )
                yield Finding(FindingKind.WRONG_ROW, message, (step.number,), meant.index)


def name_of(element: Element) -> str:
    return quote(element.text) if element.text else f"the {element.role or element.type or element.tag}"


def used_places(steps: Sequence[Step]) -> set[str]:
    """The words of the rows and cards in which these steps used an element."""
    return {word for mark in map(_used_mark, steps) if mark for word in _words(mark.context)}


def intended_element(goal: str, page: Snapshot, chosen: Element, used: set[str]) -> Element | None:
    """The twin that the goal names, if it does not name the chosen one, and that twin was never used."""
    if _EXCLUDING.search(goal) or not chosen.context:
        return None
    twins = [
        each
        for each in page.elements
        if (each.tag, each.type, each.text) == (chosen.tag, chosen.type, chosen.text)
    ]
    counts = Counter(word for twin in twins for word in _words(twin.context))
    naming = {word for word in _words(goal) - _words(chosen.text) if counts[word] == 1}
    if naming & _words(chosen.context):
        return None
    return next((twin for twin in twins if (naming - used) & _words(twin.context)), None)


def _used_mark(step: Step) -> Fingerprint | None:
    if not (isinstance(step.decision, Act) and step.before and step.outcome and step.outcome.ok):
        return None
    target = step.decision.operation.target
    return target.fingerprint if target else None


def _words(text: str | None) -> set[str]:
    return set(re.findall(r"\w{3,}", (text or "").casefold())) - _FILLERS
