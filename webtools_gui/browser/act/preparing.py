"""Making an operation fit to be recorded."""

from contextlib import suppress

from webtools_gui.browser.failures import OperationError
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.model.operation import BrowserOperation, Holder, OperationType
from webtools_gui.model.snapshot import Element
from webtools_gui.model.target import Fingerprint, Target
from webtools_gui.redaction.secrets import Secrets


def with_dialog_target(context: WatchedContext | None, operation: BrowserOperation) -> BrowserOperation:
    """Add the target of an index that names a control of an open dialog."""
    element = context.observer.snapshot.element(operation.element_index) if context else None
    if context and element and (part := context.dialog_part_of(operation)):
        mark = Fingerprint(tag=element.tag, type=element.type or "", text=element.text)
        return operation.model_copy(update={"target": Target(dialog=part, fingerprint=mark)})
    return operation


async def with_targets(context: WatchedContext, operation: BrowserOperation) -> BrowserOperation:
    """Add a target for each index that names an element of the page."""
    targets: dict[int | None, Target] = {}
    for holder in operation.holders:
        with suppress(OperationError):  # running it will say what is wrong
            if (index := holder.element_index) is not None:
                targets[index] = await context.targets().target_of(context.observer.handle(index))
    return operation.amended(lambda part: {"target": targets.get(part.element_index, part.target)})


def with_placeholders(
    context: WatchedContext | None, secrets: Secrets, operation: BrowserOperation
) -> BrowserOperation:
    """Learn what is typed into a password field as a secret, and mask every secret."""

    def masked(holder: Holder) -> dict[str, str] | None:
        element = context.observer.snapshot.element(holder.element_index) if context else None
        is_password = holder.value and _is_password(element, holder.target)
        return {"value": secrets.placeholder_for(holder.value or "")} if is_password else None

    if operation.type in (OperationType.FILL, OperationType.FILL_FORM):
        operation = operation.amended(masked)
    return secrets.mask_value(operation)


def _is_password(element: Element | None, target: Target | None) -> bool:
    if element:
        return element.secret
    return bool(target and target.fingerprint and target.fingerprint.type == "password")
