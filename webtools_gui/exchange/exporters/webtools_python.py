"""A sequence as a script for this package's own session, which finds elements by their targets."""

from collections.abc import Iterable

from webtools_gui.exchange.exporters.code import Call, Collect, Do, Expression, Name, Statement, helper
from webtools_gui.exchange.exporters.language import Layout, around
from webtools_gui.exchange.exporters.python import Python, imports_for, title_of
from webtools_gui.exchange.exporters.script import NO_RECIPE, CannotExportError, Export, Script
from webtools_gui.exchange.exporters.templating import helpers_for, render_template
from webtools_gui.model.operation import BrowserOperation, FormField, Holder, OperationType
from webtools_gui.model.placeholders import secret_names
from webtools_gui.model.sequence import Sequence
from webtools_gui.model.target import Locator, LocatorKind, Target

_SESSION = Name("session")
_AS_THEY_ARE = {"button", "clicks", "modifiers", "hold_ms", "touch", "delta", "size", "positions"}


class _AsyncPython(Python):
    def as_statement(self, action: Call) -> Layout:
        return around("await " if action.name != "require_secrets" else "", self.layout(action))

    def lines_of(self, statement: Statement) -> list[str]:
        if isinstance(statement, Collect):
            return self.wrap(around("records += ", self.as_statement(statement.records)))
        return super().lines_of(statement)


def webtools_python(sequence: Sequence) -> Export:
    script, language = Script(sequence), _AsyncPython()
    if secrets := [*secret_names(" ".join(sequence.access.values)), *sequence.secrets]:
        script.add(Do(helper("require_secrets", *dict.fromkeys(name.upper() for name in secrets))))
    for number, step in sequence.enabled:
        if step.operation and step.operation.type is OperationType.NAVIGATE:
            script.new_paragraph()
        with script.writing(number, step):
            if step.is_unrepeatable:
                script.pass_over(number, step)
            elif step.operation:
                script.add(Do(_perform(step.operation.by_target(), script)))
            elif step.recipe:
                script.add(Collect(helper("extract", _SESSION, step.recipe.model_dump(mode="json"))))
            else:
                script.leave_out(NO_RECIPE)
    body = language.body(script.paragraphs)
    helpers = helpers_for(language.called, "settings.py.in", "webtools_helpers.py.in")
    emulation: dict[str, Expression] = {**sequence.needed_emulation.options}
    text = render_template(
        "webtools.py.jinja",
        title=title_of(script, language),
        imports=imports_for("\n".join(helpers) + " asyncio.run" + (" json.dumps" if script.collects else "")),
        body=body,
        collects=script.collects,
        helpers=helpers,
        viewport=script.viewport,
        options=[
            line
            for name, given in [("emulation", emulation), *sequence.access]
            if given
            for line in language.wrap(around(f"{name}=", language.layout(given), ","))
        ],
    )
    return Export(text, tuple(script.problems))


def _perform(operation: BrowserOperation, script: Script) -> Call:
    def parts(holders: Iterable[Holder]) -> list[Expression]:
        return [dict(_element_and_value(holder, script)) for holder in holders]

    values = [script.value(value, keep_secrets=True) for value in operation.values or ()]
    manner = operation.model_dump(mode="json", by_alias=False, include=_AS_THEY_ARE)
    return helper(
        "perform",
        _SESSION,
        operation.type.value,
        **_element_and_value(operation, script),
        **manner,
        values=values if operation.chooses_several else None,
        fields=parts(operation.fields) or None,
        via=parts(operation.via) or None,
        to=parts([operation.to])[0] if operation.to else None,
        check=operation.check and operation.check.value,
        timeout_ms=operation.timeout_ms,
    )


def _element_and_value(holder: Holder, script: Script) -> dict[str, Expression]:
    given: dict[str, Expression] = {}
    if holder.target:
        given["target"] = target_argument(holder.target, script)
    elif holder.element_index is not None:
        given["element_index"] = holder.element_index
    if not isinstance(holder, FormField):
        given |= dict(zip("xy", holder.point, strict=True)) if holder.point else {}
        given |= {"offset": [*holder.offset]} if holder.offset else {}
    if holder.value is not None:
        # The session fills in secrets itself, and so knows what to mask.
        given["value"] = script.value(holder.value, keep_secrets=True)
    return given


def target_argument(target: Target, script: Script) -> Expression:
    if target.dialog:
        return {"dialog": target.dialog.value}
    if not target.locators:
        if not target.fingerprint:
            raise CannotExportError("its target has neither locators nor a fingerprint")
        return {"fingerprint": target.fingerprint.model_dump(mode="json")}
    frames: list[Expression] = list(target.frames)
    if not target.imported:
        locator = _locator(target.locators[0], script if target.edited else None)
        return helper("on", locator, frames=frames or None)
    # The session weighs another tool's selectors against each other and the label, as a replay does.
    mark = target.fingerprint.model_dump(mode="json") if target.fingerprint else None
    return helper(
        "on", *map(_locator, target.locators), frames=frames or None, imported=True, fingerprint=mark
    )


def _locator(locator: Locator, script: Script | None = None) -> Call:
    """Return the call that builds a locator. With a `script`, its words are templates."""
    has, within = (_locator(part, script) if part else None for part in (locator.has, locator.within))
    place: list[Expression] | None = list(locator.place) if locator.place else None
    value: Expression = locator.value
    name: Expression | None = locator.name
    if script and locator.words is not None:
        words = script.value(locator.words, keep_secrets=True)
        value, name = (value, words) if locator.kind is LocatorKind.ROLE else (words, name)
    details = {"name": name, "has": has, "within": within, "place": place, "loose": locator.loose or None}
    return helper("by", locator.kind.value, value, **details)
