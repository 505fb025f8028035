"""What must be seen to before a page can be judged: a cookie banner, late results, a list cut short."""

from webtools_gui.brains.rules import ranking
from webtools_gui.brains.rules.goal import Goal
from webtools_gui.brains.rules.history import VisitHistory, changed_page, element_text
from webtools_gui.model.decision import Act
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.snapshot import Element, Snapshot

_MOST_LOOKS = 5
_MOST_GROWTHS = 15
_BUSY_WAIT_MS, _QUIET_WAIT_MS = 30_000, 3_000


def act(kind: OperationType, reason: str, element: Element | None = None, value: str | None = None) -> Act:
    operation = BrowserOperation(type=kind, element_index=element.index if element else None, value=value)
    return Act(operation=operation, reason=reason)


def refuse_cookies(page: Snapshot, visited: VisitHistory) -> Act | None:
    if (button := ranking.cookie_refusal(page)) and not visited.times_clicked(page.url, button.text):
        return act(OperationType.CLICK, "A cookie banner is in the way, so say no to it.", button)
    return None


def await_results(visited: VisitHistory, goal: Goal, *, has_some: bool, is_busy: bool) -> Act | None:
    """A search that runs in the page may show its results late, and a few at a time."""
    last, looks = visited.last, visited.looks
    if not last or not last.outcome or len(looks) >= _MOST_LOOKS:
        return None
    if not has_some and not looks and goal.place:
        selector = ", ".join(f'a[href*="{term}" i]' for term in sorted(goal.place))
        wait = BrowserOperation(
            type=OperationType.WAIT_FOR,
            value=selector,
            timeout_ms=_BUSY_WAIT_MS if is_busy else _QUIET_WAIT_MS,
        )
        return Act(operation=wait, reason="The search shows nothing yet, so wait for a link that matches.")
    if is_busy or (looks and changed_page(last)):
        return act(OperationType.SNAPSHOT, "More results may be on their way, so read the page again.")
    return None


def grow_list(page: Snapshot, visited: VisitHistory) -> Act | None:
    """Show the whole of a list first, so that one Extract takes each record once."""
    button, last = ranking.more_button(page), visited.last
    if not button or visited.times_clicked(page.url, button.text) >= _MOST_GROWTHS:
        return None
    if last and element_text(last) == button.text and not changed_page(last):
        return None
    return act(OperationType.CLICK, "The list has more to show.", button)
