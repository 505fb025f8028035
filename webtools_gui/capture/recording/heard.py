"""Naming an action that was heard in the page, whose element may be gone by now."""

from webtools_gui.browser.watched_session import WatchedSession
from webtools_gui.capture.events import ActionEnded
from webtools_gui.model.doings import as_check
from webtools_gui.model.operation import BrowserOperation, Holder
from webtools_gui.model.snapshot import Snapshot


def heard_operation(session: WatchedSession, ended: ActionEnded, before: Snapshot) -> BrowserOperation | None:
    """Return the operation with its elements' numbers on the page before it, and its secrets masked."""

    def numbered(holder: Holder) -> dict[str, int] | None:
        if not (mark := holder.target and holder.target.fingerprint):
            return None
        looks = mark.tag, session.secrets.mask(mark.text), mark.name or None
        alike = [each for each in before.elements if (each.tag, each.text, each.name or None) == looks]
        if len(alike) > 1:
            alike = [each for each in alike if each.context and _words(each.context) <= _words(mark.context)]
        return {"element_index": alike[0].index} if len(alike) == 1 else None

    if ended.operation is None:
        return None
    operation = ended.operation.amended(numbered)
    if element := before.element(operation.element_index):
        operation = as_check(operation, element).model_copy(update={"target": operation.target})
    if operation.spec.leaves_page:
        return session.masked(operation)
    return session.masked_typing(operation, before, is_secret=ended.is_secret)


def _words(text: str) -> set[str]:
    return {word.strip('"') for word in text.split()} - {"row", "card", "item", "in", "·"}
