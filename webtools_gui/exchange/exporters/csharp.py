"""A sequence as a C# program for WebTools.NET, which numbers elements its own way."""

from webtools_gui.exchange.exporters.code import (
    Assign,
    Call,
    Collect,
    Comment,
    Do,
    Expression,
    Let,
    Member,
    Name,
    Refuse,
    Statement,
    helper,
)
from webtools_gui.exchange.exporters.language import Language, Layout, around, camel_case, escaped
from webtools_gui.exchange.exporters.script import CannotExportError, Export, Problem, Script
from webtools_gui.exchange.exporters.templating import helpers_for, render_template
from webtools_gui.model.operation import SPECS, BrowserOperation, Check, Holder, OperationType
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.sequence import Sequence
from webtools_gui.model.target import Fingerprint, Locator, LocatorKind

_LACKING = (
    OperationType.HOVER,
    OperationType.PRESS,
    OperationType.UPLOAD,
    OperationType.SWITCH_TAB,
    OperationType.DRAG,
    OperationType.TYPE,
    OperationType.FORWARD,
    OperationType.RELOAD,
    OperationType.NEW_TAB,
    OperationType.CLOSE_TAB,
    OperationType.WHEEL,
    OperationType.KEY_DOWN,
    OperationType.KEY_UP,
    OperationType.RESIZE,
    OperationType.SET_HEADERS,
)
_TYPES = Name("EBrowserOperationType")


class CSharp(Language):
    width = 110
    indent = "    "
    comment_mark = "//"
    last_comma = ""

    def spell(self, name: str) -> str:
        return "Setting" if name == "setting" else camel_case(name)

    def text(self, parts: tuple[str | Name, ...]) -> str:
        return " + ".join(
            self.spell(part.id) if isinstance(part, Name) else '"' + escaped(part, '"') + '"'
            for part in parts
        )

    def options(self, options: dict[str, Expression]) -> list[Layout]:
        return [around(f"{key}: ", self.layout(value)) for key, value in options.items()]

    def lines_of(self, statement: Statement) -> list[str]:
        match statement:
            case Comment():
                return self.comment(statement)
            case Let(name, value):
                return self.wrap(around(f"var {self.spell(name.id)} = ", self.layout(value), ";"))
            case Do(action):
                waits = "await " if action.name == "Perform" else ""
                return self.wrap(around(waits, self.layout(action), ";"))
            case Refuse(message):
                return self.lines_of(Do(helper("Unsupported", message)))
            case Assign() | Collect():
                raise AssertionError("WebTools.NET has neither tabs nor extraction")

    def body(self, paragraphs: list[list[Statement]]) -> str:
        """A program's statements stand at the top level."""
        return "\n".join(line.removeprefix(self.indent) for line in super().body(paragraphs).split("\n"))


def webtools_csharp(sequence: Sequence) -> Export:
    script, language = Script(sequence), CSharp()
    steps, start = sequence.enabled, Do(helper("session.StartAsync", "about:blank"))
    if steps and (first := steps[0][1].operation) and first.type is OperationType.NAVIGATE:
        start = Do(helper("session.StartAsync", script.address(first.value, lambda relative: relative)))
        reason, steps = steps[0][1].reason, steps[1:]
    else:
        reason = ""
    if origins := ", ".join(sequence.access.origins):
        lack = f"The program lacks the HTTP credentials and headers for {origins}: give them to its browser."
        script.problems.append(Problem(lack))
    if emulated := ", ".join(sequence.emulation.options):
        script.problems.append(Problem(f"The program does not emulate the run's {emulated}."))
    for number, step in steps:
        with script.writing(number, step):
            if step.is_unrepeatable:
                script.pass_over(number, step)
            elif step.operation is None:
                script.leave_out("WebTools.NET does not extract. The page is in snapshot.Content")
            else:
                script.add(Do(_statement_of(step.operation, script)))
    inputs, *paragraphs = script.paragraphs
    usual_limit = BrowserSessionOptions().max_operations or 0
    text = render_template(
        "webtools.cs.jinja",
        title=language.comment(Comment(sequence.title)),
        inputs=language.body([inputs]),
        reason=language.comment(Comment(reason)),
        start="\n".join(language.wrap(language.layout(start.action))),
        max_operations=len(steps) + 1 if len(steps) >= usual_limit else None,
        body=language.body(paragraphs),
        helpers=helpers_for(language.called | {"Check"}, "helpers.cs.in"),
    )
    return Export(text, tuple(script.problems))


def _statement_of(operation: BrowserOperation, script: Script) -> Call:
    kind, mark = operation.type, _fingerprint_of(operation)
    if kind is OperationType.EXPECT:
        return _expectation(operation, script)
    if kind is OperationType.PRESS and operation.value == "Enter" and mark.tag == "input":
        return _perform(OperationType.SUBMIT, ElementIndex=_index_of(operation, script))
    if kind in _LACKING:
        raise CannotExportError(f"WebTools.NET has no {kind}")
    if operation.manner or operation.chooses_several or operation.positions:
        raise CannotExportError("WebTools.NET clicks once with the left button, and chooses one option")
    if (operation.point or operation.offset) and not mark.is_plain_control:
        raise CannotExportError("WebTools.NET cannot click on a point")
    if kind in (OperationType.CHECK, OperationType.UNCHECK):
        state = str(kind is OperationType.CHECK).lower()
        box = helper("new FormFieldValue", _index_of(operation, script), state)
        return _perform(OperationType.FILL_FORM, Fields=[box])
    if kind is OperationType.FILL and mark.tag == "select":
        kind = OperationType.SELECT
    if kind is OperationType.FILL_FORM or (kind is OperationType.FILL and mark.type in ("checkbox", "radio")):
        fields: list[Expression] = [
            helper("new FormFieldValue", _index_of(holder, script), script.value(holder.value))
            for holder in operation.holders
        ]
        return _perform(OperationType.FILL_FORM, Fields=fields)
    if kind is OperationType.NAVIGATE:
        return _perform(kind, Value=script.address(operation.value, lambda url: helper("Resolve", url)))
    needs = SPECS[kind].needs
    return _perform(
        kind,
        ElementIndex=_index_of(operation, script) if "element_index" in needs else None,
        Value=script.value(operation.value) if "value" in needs else None,
    )


def _perform(kind: OperationType, **options: Expression | None) -> Call:
    return helper("Perform", helper("new BrowserOperation", Member(_TYPES, kind.value), **options))


def _expectation(operation: BrowserOperation, script: Script) -> Call:
    match operation.checks:
        case Check.URL:
            return helper("ExpectUrl", script.value(operation.value))
        case Check.TEXT:
            return helper("ExpectText", script.value(operation.value))
        case Check.ELEMENT if operation.target:
            return finder_of(operation, script)
        case _:
            raise CannotExportError("a snapshot of WebTools.NET does not hold what it checks")


def _index_of(holder: Holder, script: Script) -> Expression:
    return (
        holder.element_index
        if holder.target is None and holder.element_index is not None
        else finder_of(holder, script)
    )


def finder_of(holder: Holder, script: Script) -> Call:
    mark = _fingerprint_of(holder)
    if holder.target and (holder.target.dialog or holder.target.frames):
        raise CannotExportError("WebTools.NET does not list what is in a dialog or a frame")
    if holder.target and holder.target.edited:
        return _find_edited(holder.target.locators[0], mark, script)
    if not (mark.text or mark.name or mark.href or mark.placeholder or mark.tag):
        raise CannotExportError("WebTools.NET finds an element by its words, and this one has only selectors")
    # Its text for a field is not the field's label, so there the name is the surer sign.
    by_name = bool(mark.name) and mark.tag in ("input", "select", "textarea") and mark.type != "radio"
    signs = {
        "tag": mark.tag,
        "text": "" if by_name else mark.text or mark.placeholder,
        "name": mark.name if mark.tag != "button" or not mark.text else "",
        "href": mark.href if mark.twins or not mark.text else "",
        "row": mark.context.partition(" · ")[0] if mark.twins else "",
    }
    return helper("Find", **{key: script.words(words) for key, words in signs.items() if words})


def _find_edited(locator: Locator, mark: Fingerprint, script: Script) -> Call:
    scope = locator.within and (locator.within.has or locator.within)
    if locator.words is None or locator.kind is LocatorKind.TEST_ID or locator.place or locator.has:
        raise CannotExportError("WebTools.NET finds an element by its words, and its locator goes by others")
    if mark.tag in ("input", "select", "textarea") and mark.type not in ("button", "submit", "reset"):
        raise CannotExportError("WebTools.NET does not know a field's label, by which its locator goes")
    if scope and (scope.words is None or scope.kind is LocatorKind.TEST_ID):
        raise CannotExportError(
            "WebTools.NET tells a row by its words, and its locator has a selector for it"
        )
    return helper(
        "FindByWords",
        script.value(locator.words),
        tag=mark.tag or None,
        loose=locator.loose or None,
        row=script.value(scope.words) if scope else None,
        looseRow=(scope and scope.loose) or None,
    )


def _fingerprint_of(holder: Holder) -> Fingerprint:
    return (holder.target and holder.target.fingerprint) or Fingerprint()
