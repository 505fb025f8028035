"""Making an operation fit to be recorded."""

from contextlib import suppress
from typing import TypeVar

from webtools_gui.browser.failures import OperationError
from webtools_gui.browser.launch.context import Context
from webtools_gui.model.operation import BrowserOperation, FormField, OperationType
from webtools_gui.model.snapshot import Element
from webtools_gui.model.target import Fingerprint, Target
from webtools_gui.redaction.secrets import Secrets

Named = TypeVar("Named", BrowserOperation, FormField)


def with_dialog_target(context: Context | None, operation: BrowserOperation) -> BrowserOperation:
    """Add the target of an index that names a control of an open dialog."""
    element = context.observer.snapshot.element(operation.element_index) if context else None
    if context and element and (part := context.dialog_part_of(operation)):
        mark = Fingerprint(tag=element.tag, type=element.type or "", text=element.text)
        return operation.model_copy(update={"target": Target(dialog=part, fingerprint=mark)})
    return operation


async def with_targets(context: Context, operation: BrowserOperation) -> BrowserOperation:
    """Add a target for each index that names an element of the page."""
    fields = tuple([await _with_target(context, field) for field in operation.fields])
    return (await _with_target(context, operation)).model_copy(update={"fields": fields})


async def _with_target(context: Context, named: Named) -> Named:
    if named.element_index is not None:
        with suppress(OperationError):  # running it will say what is wrong
            target = await context.targets().target_of(context.observer.handle(named.element_index))
            return named.model_copy(update={"target": target})
    return named


def with_placeholders(
    context: Context | None, secrets: Secrets, operation: BrowserOperation
) -> BrowserOperation:
    """Learn what is typed into a password field as a secret, and mask every secret."""

    def masked(named: Named) -> Named:
        element = context.observer.snapshot.element(named.element_index) if context else None
        if named.value and _is_password(element, named.target):
            return named.model_copy(update={"value": secrets.placeholder_for(named.value)})
        return named

    if operation.type in (OperationType.FILL, OperationType.FILL_FORM):
        operation = masked(operation).model_copy(update={"fields": tuple(map(masked, operation.fields))})
    return secrets.mask_value(operation)


def _is_password(element: Element | None, target: Target | None) -> bool:
    if element:
        return element.secret
    return bool(target and target.fingerprint and target.fingerprint.type == "password")
