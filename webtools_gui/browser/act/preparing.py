"""Making an operation fit to be recorded."""

import asyncio
from contextlib import suppress

from webtools_gui.browser.failures import OperationError
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.hit_testing import HitResult, focus_in, hit_at
from webtools_gui.browser.observe.reading import Handle
from webtools_gui.model.operation import BrowserOperation, Holder, OperationType
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.target import Fingerprint, Target
from webtools_gui.redaction.fields import kind_of_target, kind_of_typed, kind_of_unseen
from webtools_gui.redaction.finding import secrets_in_headers
from webtools_gui.redaction.names import Kind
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
            if operation.expects_element:
                targets[handle] = await context.targets().by_its_words(handle, targets[handle])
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
                return operation.model_copy(update={"value": typed_secret(context.secrets, operation)})
    return operation


def typed_secret(secrets: Secrets, holder: Holder, kind: Kind = Kind.PASSWORD) -> str:
    """The Enter that ends what a Type types is no part of the secret."""
    value = holder.value or ""
    is_typed = isinstance(holder, BrowserOperation) and holder.type is OperationType.TYPE
    secret = value.rstrip("\r\n\t") if is_typed else value
    return (secret and secrets.placeholder_for(secret, kind)) + value[len(secret) :]


def with_placeholders(
    context: WatchedContext | None, secrets: Secrets, operation: BrowserOperation, *, was_sought: bool = False
) -> BrowserOperation:
    """Learn the secrets that an operation types or opens, and mask every secret.

    If its target `was_sought`, a field with no index is one that the page does not have.
    """

    page = context.observer.snapshot if context else Snapshot()

    def masked(holder: Holder) -> dict[str, str] | None:
        if not (value := holder.value):
            return None
        if element := page.element(holder.element_index):
            kind = kind_of_typed(element, value) if element.secret else None
        elif was_sought and (holder.target or holder.element_index is not None):
            kind = kind_of_unseen(holder.target, value, page.elements)
        else:
            kind = kind_of_target(holder.target)
        if kind and (element or value not in ("true", "false")):
            return {"value": typed_secret(secrets, holder, kind)}
        secrets.learn_typed(value)
        return None

    if operation.type in (OperationType.FILL, OperationType.FILL_FORM, OperationType.TYPE):
        operation = operation.amended(masked)
    elif operation.type is OperationType.SET_HEADERS:
        secrets.learn(secrets_in_headers(operation.value))
    elif operation.spec.leaves_page and operation.value:
        secrets.learn_address(operation.value)
        operation = operation.model_copy(update={"value": secrets.mask_login(operation.value)})
    return secrets.mask_value(operation)
