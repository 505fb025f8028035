"""Finding the elements of a program's action on the page, and what the action did to them."""

import math
from typing import Any

from webtools_gui.browser.watched_session import LocatedNode, WatchedSession
from webtools_gui.capture.events import ActionEnded
from webtools_gui.capture.typed_text import outside_a_field, typed_operation
from webtools_gui.exchange.playwright.selectors import fingerprint_of_selector, target_of
from webtools_gui.matching.healing import nearest
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.operation import BrowserOperation, OperationType, Place, Placed, Point
from webtools_gui.model.program import ActionTarget
from webtools_gui.model.snapshot import Element, Snapshot
from webtools_gui.model.target import DialogPart, LocatorKind, Target

_AT_THE_FOCUS = (OperationType.TYPE, OperationType.PRESS)
_PLAIN_CONTROLS = {"a", "button", "summary", "select", "textarea", "input", "label", "link", "option", "tab"}
_SURFACES = {"canvas", "svg", "video", "range", "slider", "application", "image"}
_NEAR_PIXELS = 2


async def with_elements(
    session: WatchedSession, operation: BrowserOperation, target: ActionTarget
) -> tuple[BrowserOperation | None, LocatedNode | None]:
    """Return the operation with its elements on the latest snapshot, or None if it is no step."""
    page = session.snapshot
    if part := operation.target and operation.target.dialog:
        if session.dialog_type not in ("confirm", "prompt") or (
            part is DialogPart.FIELD and session.dialog_type != "prompt"
        ):
            return None, None
        index = 1 if part is DialogPart.FIELD else len(page.elements) - (part is DialogPart.ACCEPT)
        return await session.prepare(operation.model_copy(update={"element_index": index})), None
    if operation.type is OperationType.EXPECT and operation.target and target.is_ref:
        operation = operation.model_copy(update={"target": await session.checked_target(operation, target)})
    if operation.type in (OperationType.EXPECT, OperationType.SET_HEADERS, OperationType.UNREPEATABLE):
        return session.masked(operation), None  # Its node may be a part of a listed element.
    if target.selector:
        node = await session.locate(target)
        operation = operation.model_copy(update={"target": operation.target or target_of(target.selector)})
    elif operation.point:
        node = await session.locate_point(operation.point)
    else:
        node = await session.locate_focus() if operation.type in _AT_THE_FOCUS else None
    if operation.to and operation.to.target and (end := target.end_selector):
        found = await session.locate(target.model_copy(update={"selector": end}))
        to = operation.to.model_copy(update=await _naming(session, operation.to, found))
        operation = operation.model_copy(update={"to": to})
    if operation.type is not OperationType.WHEEL:
        operation = operation.model_copy(update=await _naming(session, operation, node))
    if operation.type is OperationType.TYPE:  # Part of a password would be masked wherever it stands.
        blank = operation.model_copy(update={"value": None})
        return await session.prepare(blank) if _lacks_target(blank) else blank, node
    if node and node.is_secret and operation.type is OperationType.FILL and not node.index:
        session.secrets.placeholder_for(operation.value or "")
    return await session.prepare(operation) if _lacks_target(operation) else session.masked(operation), node


async def completed(
    session: WatchedSession,
    named: BrowserOperation,
    ended: ActionEnded,
    node: LocatedNode | None,
    before: Snapshot,
    start: Point | None,
) -> BrowserOperation | None:
    """Return the operation with what only its end shows: a whole word, an option, where a press let go."""
    element, final = before.element(named.element_index), ended.operation
    is_typing = named.type is OperationType.TYPE or (final and final.type is OperationType.TYPE)
    is_choice = named.type is OperationType.SELECT and (
        named.value is not None or len(named.positions or ()) == 1
    )
    held = await session.value_of(node) if node and (is_typing or is_choice) and not ended.failure else None
    if is_typing:
        typing = named.model_copy(update={"type": OperationType.TYPE, "value": final.value if final else ""})
        takes_text = bool(element and element.takes_text)
        typed = typed_operation(typing, held, replaces=ended.replaces_text) if takes_text else typing
        if not (takes_text or (node and node.is_secret)):
            typed = outside_a_field(typed)
        if not (typed.value or typed.type is OperationType.FILL):
            return None
        if node is None:  # Only the locator's words and the text's looks can tell a password.
            return session.masked(typed)
        return session.masked_typing(typed, before, is_secret=node.is_secret)
    if is_choice and held is not None:
        if (
            named.value == "" and element and element.value == held
        ):  # A script that has only looked at the list.
            return None
        return named.model_copy(update={"value": session.secrets.mask(held), "positions": None})
    if final is None or named.type is OperationType.UNREPEATABLE:
        return named
    if final.type is OperationType.KEY_DOWN:
        return final
    if final.type is OperationType.DRAG and named.type is not OperationType.DRAG:
        return _as_drag(named, final, start, node)
    return named.model_copy(update={"clicks": final.clicks, "hold_ms": final.hold_ms})


async def nearest_to(session: WatchedSession, target: ActionTarget, kind: FailureKind) -> tuple[int, ...]:
    """Return the listed elements that a failed call's selector matches, or comes closest to."""
    if not target.selector:
        return ()
    if kind is FailureKind.NOT_FOUND:
        return tuple(nearest(fingerprint_of_selector(target.selector), await session.fingerprints()))
    return await session.matched_by(target)


async def _naming(session: WatchedSession, place: Placed, node: LocatedNode | None) -> dict[str, Any]:
    """Return the changes by which a place names its node. One with an index and no target is given one."""
    if node is None:
        return {}
    element = session.snapshot.element(node.index)
    if not (place.point or place.target):  # It goes to the focus.
        return {"element_index": node.index}
    if place.point:
        is_anywhere = element and not _point_matters(element, place.point)
        return {"element_index": node.index, "x": None, "y": None} if is_anywhere else {}
    # The program's own locator has just been seen to match, which spares it the wait for ours to be checked.
    if place.target and node.is_only_match and _is_lasting(session, place.target):
        known = {"fingerprint": await session.fingerprint_of(node), "imported": False}
        return {"element_index": node.index, "target": place.target.model_copy(update=known)}
    if element:
        return {"element_index": node.index, "target": None}
    own = await session.target_of(node) if place.target else None
    return {"target": own} if own and own.locators else {}


def _lacks_target(operation: BrowserOperation) -> bool:
    return any(each.point for each in operation.places) or any(not each.target for each in operation.holders)


def _is_lasting(session: WatchedSession, target: Target) -> bool:
    """A path by position breaks with the next change of the page, and a secret cannot be stored."""
    parts = [part for locator in target.locators for part in locator.parts]
    is_path = any(
        part.kind is LocatorKind.XPATH
        or (part.kind is LocatorKind.CSS and any(s in part.value for s in (":nth-", ">>")))
        for part in parts
    )
    return not is_path and session.secrets.mask_value(target) == target


def _point_matters(element: Element, point: Point) -> bool:
    """It does not on a plain control, nor in the middle, where a client aims that means the element."""
    kinds = {element.tag, element.type, element.role}
    if kinds & _SURFACES or element.box is None:
        return True
    x, y, width, height = element.box
    return not kinds & _PLAIN_CONTROLS and math.dist(point, (x + width / 2, y + height / 2)) > _NEAR_PIXELS


def _as_drag(
    click: BrowserOperation, drag: BrowserOperation, start: Point | None, node: LocatedNode | None
) -> BrowserOperation:
    """Give each point its offset on the dragged element. What lay under them is known too late."""

    def placed(place: Place) -> Place:
        if not (place.point and start and node and node.offset):
            return place
        offset = tuple(
            at + to - origin for at, to, origin in zip(node.offset, place.point, start, strict=True)
        )
        return place.model_copy(update={"offset": offset})

    assert drag.to is not None
    begins = {"element_index": click.element_index, "target": click.target}
    begins |= {"offset": node.offset} if start and node and click.target else {}  # type: ignore[dict-item]
    path = {"via": tuple(map(placed, drag.via)), "to": placed(drag.to)} if click.target else {}
    return drag.model_copy(update=begins | path)
