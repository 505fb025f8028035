"""Telling whether what was typed into a field is all that became of it."""

from webtools_gui.model.operation import BrowserOperation, OperationType


def typed_operation(typing: BrowserOperation, held: str | None, *, replaces: bool) -> BrowserOperation:
    """Return a Fill if the field has `held` on to the keys, and otherwise the Type.

    A field may act on Enter, move the focus on or rewrite its text, and only the keys repeat that.
    """
    text = typing.value or ""
    has_only_letters = not set(text) & set("\r\n\t")
    if held is not None and ((text and held.endswith(text)) or (replaces and has_only_letters)):
        text = held
    elif not (replaces and has_only_letters):
        return typing
    return typing.model_copy(update={"type": OperationType.FILL, "value": text})


def outside_a_field(typing: BrowserOperation) -> BrowserOperation:
    """Return a Press for a single key: it is a shortcut, and a Type fails if it changes nothing."""
    return typing.model_copy(update={"type": OperationType.PRESS}) if len(typing.value or "") == 1 else typing
