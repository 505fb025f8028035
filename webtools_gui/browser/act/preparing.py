"""Making an operation fit to be recorded."""

import asyncio
from contextlib import suppress

from webtools_gui.browser.failures import OperationError
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.hit_testing import HitResult, focus_in, hit_at
from webtools_gui.browser.observe.reading import Handle
from webtools_gui.model.operation import BrowserOperation, Holder, OperationType
from webtools_gui.model.snapshot import Element
from webtools_gui.model.target import Fingerprint, Target
from webtools_gui.redaction.secrets import Secrets

_FOCUS_SECONDS = 5


def with_dialog_target(context: WatchedContext | None, operation: BrowserOperation) -> BrowserOperation:
    """Add the target of an index that names a control of an open dialog."""
    element = context.observer.snapshot.element(operation.element_index) if context else None
    if context and element and (part := context.dialog_part_of(operation)):
        mark = Fingerprint(tag=element.tag, type=element.type or "", text=element.text)
        return operation.model_copy(update={"target": Target(dialog=part, fingerprint=mark)})
    return operation


async def with_targets(context: WatchedContext, operation: BrowserOperation) -> BrowserOperation:
    """Add a target for each index, and for each point the element under it and the offset there."""
    observer, changes = context.observer, dict[Holder, dict[str, object]]()
    targets: dict[Handle, Target] = {}

    async def target_of(handle: Handle) -> Target | None:
        if handle not in targets:
            targets[handle] = await context.targets().target_of(handle)
        return target if (target := targets[handle]).locators or target.fingerprint else None

    for holder in operation.holders:
        with suppress(OperationError):  # running it will say what is wrong
            if (index := holder.element_index) is not None:
                changes[holder] = {"target": await target_of(observer.handle(index))}
    start: HitResult | None = None
    for place in operation.places:
        if not place.point or place.element_index is not None:
            continue
        if place is not operation and place is not operation.to:
            if start and operation.point:  # A way point moves with the element on which the drag starts.
                moves = zip(start.offset, place.point, operation.point, strict=True)
                changes.setdefault(place, {"offset": tuple(round(at + to - of, 2) for at, to, of in moves)})
            continue
        with suppress(OperationError):
            if (hit := await hit_at(observer.documents, place.point)) and (
                target := await target_of(hit.handle)
            ):
                index = observer.index_of(hit.handle)
                changes[place] = {"element_index": index, "offset": hit.offset, "target": target}
                start = start or (hit if place is operation else None)
    return operation.amended(changes.get)


async def with_focused_password(context: WatchedContext, operation: BrowserOperation) -> BrowserOperation:
    """Learn what a Type that names no element puts into a password field as a secret."""
    if operation.type is OperationType.TYPE and not operation.has_element and not context.tabs.dialog:
        with suppress(OperationError, TimeoutError):
            focus = await asyncio.wait_for(focus_in(context.observer.documents), _FOCUS_SECONDS)
            if focus and focus.is_password:
                return operation.model_copy(update={"value": _typed_password(context.secrets, operation)})
    return operation


def _typed_password(secrets: Secrets, holder: Holder) -> str:
    """The Enter that ends what a Type types is no part of the password."""
    value = holder.value or ""
    is_typed = isinstance(holder, BrowserOperation) and holder.type is OperationType.TYPE
    password = value.rstrip("\r\n\t") if is_typed else value
    return (password and secrets.placeholder_for(password)) + value[len(password) :]


def with_placeholders(
    context: WatchedContext | None, secrets: Secrets, operation: BrowserOperation
) -> BrowserOperation:
    """Learn what is typed into a password field as a secret, and mask every secret."""

    def masked(holder: Holder) -> dict[str, str] | None:
        element = context.observer.snapshot.element(holder.element_index) if context else None
        is_password = holder.value and _is_password(element, holder.target)
        return {"value": _typed_password(secrets, holder)} if is_password else None

    if operation.type in (OperationType.FILL, OperationType.FILL_FORM, OperationType.TYPE):
        operation = operation.amended(masked)
    elif operation.spec.leaves_page and operation.value:
        operation = operation.model_copy(update={"value": secrets.mask_login(operation.value)})
    return secrets.mask_value(operation)


def _is_password(element: Element | None, target: Target | None) -> bool:
    if element:
        return element.secret
    return bool(target and target.fingerprint and target.fingerprint.type == "password")
