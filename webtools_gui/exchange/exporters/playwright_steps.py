"""A sequence as calls of Playwright, whose Python and TypeScript differ only in their spelling."""

from collections.abc import Callable
from dataclasses import dataclass, field

from webtools_gui.exchange.exporters import actions
from webtools_gui.exchange.exporters.code import (
    Assign,
    Call,
    Collect,
    Do,
    Expression,
    Member,
    Name,
    call,
    helper,
)
from webtools_gui.exchange.exporters.language import Language, around
from webtools_gui.exchange.exporters.locators import PAGE, is_chosen_live, locator_of, named
from webtools_gui.exchange.exporters.script import NO_RECIPE, CannotExportError, Script
from webtools_gui.model.access import LOGIN_IN_ADDRESS, Access
from webtools_gui.model.operation import SPECS, BrowserOperation, Check, Holder, OperationType, Point
from webtools_gui.model.sequence import Sequence, SequenceStep
from webtools_gui.model.snapshot import Effect
from webtools_gui.model.target import DialogPart, Fingerprint, Target

TIMEOUT_MS = 30_000

_CONTEXT = Member(PAGE, "context")
_MAY_START_REQUESTS = (
    OperationType.CLICK,
    OperationType.SUBMIT,
    OperationType.PRESS,
    OperationType.DRAG,
    OperationType.TYPE,
    OperationType.CHECK,
    OperationType.UNCHECK,
    OperationType.WHEEL,
)
_LOADS_A_PAGE = (OperationType.NAVIGATE, OperationType.BACK, OperationType.FORWARD, OperationType.RELOAD)
_CHANGES_TAB = {
    OperationType.SWITCH_TAB: "switch_tab",
    OperationType.NEW_TAB: "new_tab",
    OperationType.CLOSE_TAB: "close_tab",
}


@dataclass
class _StepWithDialogs:
    """A step, with the steps that answer its dialogs: Playwright needs the answers before the action."""

    number: int
    step: SequenceStep
    answers: list[SequenceStep] = field(default_factory=list)

    @property
    def kind(self) -> OperationType | None:
        return self.step.operation.type if self.step.operation else None

    @property
    def effects(self) -> set[Effect]:
        return {effect for step in (self.step, *self.answers) for effect in step.effects}


def playwright_script(sequence: Sequence, language: Language) -> Script:
    writer = _Writer(Script(sequence), language)
    writer.add_access(sequence.access)
    turns = _steps_with_dialogs(sequence)
    repeated = iter([turn for turn in turns if not turn.step.is_unrepeatable][1:])
    for turn in turns:
        if turn.step.is_unrepeatable:
            writer.script.pass_over(turn.number, turn.step)
        else:
            writer.write(turn, next(repeated, None))
    return writer.script


def _steps_with_dialogs(sequence: Sequence) -> list[_StepWithDialogs]:
    turns: list[_StepWithDialogs] = []
    cause: _StepWithDialogs | None = None
    for number, step in sequence.enabled:
        if cause and _dialog_controls(step):
            cause.answers.append(step)
        elif (turn := _StepWithDialogs(number, step)).kind is not OperationType.SNAPSHOT:
            turns.append(turn)
            cause = turn if turn.kind and not step.is_unrepeatable else cause
    return turns


def _dialog_controls(step: SequenceStep) -> list[tuple[DialogPart, str | None]]:
    holders = step.operation.holders if step.operation else []
    return [(each.target.dialog, each.value) for each in holders if each.target and each.target.dialog]


class _Writer:
    def __init__(self, script: Script, language: Language) -> None:
        self.script = script
        self._language = language
        self._timeout = TIMEOUT_MS
        self._viewport = script.viewport

    def add_access(self, access: Access) -> None:
        for origin in access.origins:
            login, named = access.http_credentials.get(origin), access.extra_headers.get(origin, {})
            with self.script.attempting(f"The login for {origin}"):
                headers = {name: self.script.words(value) for name, value in named.items()} or None
                given = login and self.script.words(login)
                self.script.add(Do(helper("let_in", PAGE, origin, login=given, headers=headers)))

    def write(self, turn: _StepWithDialogs, following: _StepWithDialogs | None) -> None:
        if turn.kind is OperationType.NAVIGATE:
            self.script.new_paragraph()
        with self.script.writing(turn.number, turn.step):
            for answer in turn.answers:
                self.script.explain(answer.reason)
            if _dialog_controls(turn.step):
                raise CannotExportError("no step before it opens the dialog that it answers")
            if turn.step.operation:
                self._write_operation(turn, turn.step.operation, following)
            elif turn.step.recipe:
                self.script.add(Collect(actions.extraction(turn.step.recipe)))
            else:
                self.script.leave_out(NO_RECIPE)

    def _write_operation(
        self, turn: _StepWithDialogs, operation: BrowserOperation, following: _StepWithDialogs | None
    ) -> None:
        if operation.type is not OperationType.EXPECT:
            self._set_timeout(operation.timeout_ms or TIMEOUT_MS)
        if name := _CHANGES_TAB.get(operation.type):
            value = self._address(operation) if operation.opens_url else self.script.value(operation.value)
            self.script.add(Assign(PAGE, helper(name, PAGE, *([value] if operation.value else []))))
            return
        for each in operation.fields[:-1] if operation.type is OperationType.FILL_FORM else ():
            self.script.add(Do(self._on_element(each, actions.filling)))
        if operation.type is OperationType.WHEEL and (operation.has_element or operation.point):
            self.script.add(Do(self._pointing(operation, is_nested=False)))
        waits = self._waits_of(turn)
        finishes = _must_finish_requests(turn, following)
        action = self._action_of(operation, turn.effects, is_nested=bool(waits) or finishes)
        sends_data = Effect.SENT_DATA in turn.effects and Effect.NAVIGATED not in turn.effects
        finishing = helper("finishing_requests", PAGE, sends_data=sends_data or None) if finishes else None
        self.script.add(Do(action, waits, Effect.OPENED_TAB in turn.effects, finishing))
        if Effect.CLOSED_TAB in turn.effects:
            self.script.add(Assign(PAGE, helper("last_tab", PAGE)))

    def _action_of(self, operation: BrowserOperation, effects: set[Effect], *, is_nested: bool) -> Call:
        kind, spec = operation.type, SPECS[operation.type]
        if kind is OperationType.FILL_FORM:
            return self._on_element(operation.fields[-1], actions.filling, is_nested)
        if kind is OperationType.EXPECT:
            return self._check(operation, is_nested)
        if kind is OperationType.DRAG:
            return actions.dragging(operation, self._waypoints_of(operation))
        if operation.delta:
            return helper("wheel", PAGE, *operation.delta)
        if operation.size:
            self._viewport = width, height = operation.size
            return helper("resize", PAGE, width, height)
        if spec.points:
            return self._pointing(operation, is_nested=is_nested)
        if operation.positions or operation.chooses_several:
            return self._choosing(operation, is_nested)
        if kind is OperationType.PRESS and operation.has_element:
            return self._on_element(
                operation, lambda it, key, _: actions.pressing(operation, key, it), is_nested
            )
        if kind is OperationType.TYPE and operation.has_element:
            return self._on_element(
                operation, lambda it, text, _: actions.typing(text, it, effects), is_nested
            )
        if operation.has_element and "element_index" in spec.needs + spec.may_take:
            return self._on_element(operation, actions.ON_ELEMENT[kind], is_nested)
        if kind is OperationType.NAVIGATE:
            url = self._address(operation)
            # `goto` fails when what it fetches is a download.
            return helper("download", PAGE, url) if Effect.DOWNLOAD in effects else call(PAGE, "goto", url)
        value = self.script.value(operation.value if spec.value else None)
        if kind is OperationType.WAIT_FOR:
            return helper("wait_for", PAGE, value, timeout=operation.timeout_ms)
        if kind is OperationType.TYPE:
            return actions.typing(value, None, effects)
        if kind is OperationType.PRESS:
            return actions.pressing(operation, value)
        return actions.ON_PAGE[kind](value)

    def _pointing(self, operation: BrowserOperation, *, is_nested: bool) -> Call:
        if operation.point and not operation.has_element:
            return actions.pointing_at(operation, *self._in_view(operation.point))
        return self._on_element(
            operation, lambda it, _, mark: actions.pointing(operation, it, mark), is_nested
        )

    def _choosing(self, operation: BrowserOperation, is_nested: bool) -> Call:
        """Return the call for a Select or an Upload that has a list in place of its Value."""
        chosen: list[Expression] = [*(operation.positions or map(self.script.value, operation.values or ()))]
        if operation.type is OperationType.UPLOAD:
            return self._on_element(
                operation, lambda it, _, mark: actions.uploading(it, chosen, mark), is_nested
            )
        name = "choose_at" if operation.positions else "choose_all"
        return self._on_element(operation, lambda it, *_: helper(name, it, chosen), is_nested)

    def _address(self, operation: BrowserOperation) -> Expression:
        url = self.script.address(operation.value, lambda relative: helper("resolve", PAGE, relative))
        if not LOGIN_IN_ADDRESS.match(operation.value or ""):
            return url
        # Left in the address, a login would be in every link, and the page's own `fetch` would fail.
        self.script.add(Do(helper("let_in_by", PAGE, url)))
        return self.script.value(LOGIN_IN_ADDRESS.sub(r"\g<scheme>\g<host>", operation.value or "", 1))

    def _waypoints_of(self, drag: BrowserOperation) -> list[Expression]:
        """Return the stops of a drag. Each is an element, an element with an offset, or a point."""
        stops: list[Expression] = []
        elements: dict[Target | None, Expression] = {}
        for place in drag.places:
            owner = place if place.has_element else drag if place.offset and drag.has_element else None
            if owner is None and not place.point:
                raise CannotExportError("it has an Offset, but no element to measure that on")
            if owner is None:
                assert place.point is not None
                stops.append([*(place.point if place in drag.via else self._in_view(place.point))])
                continue
            if owner.target not in elements:
                locator = locator_of(owner.target, self.script)
                elements[owner.target] = named(locator, owner.target, self.script, self._language)
            stops.append([elements[owner.target], *place.offset] if place.offset else elements[owner.target])
        return stops

    def _check(self, operation: BrowserOperation, is_nested: bool) -> Call:
        check, timeout = operation.checks, operation.timeout_ms
        if check in (Check.HIDDEN, Check.COUNT) and (target := operation.target):
            first = target.model_copy(update={"locators": target.locators[:1], "imported": False})
            operation = operation.model_copy(update={"target": first})
        if operation.has_element and check.takes_element:
            return self._on_element(
                operation, lambda it, value, _: actions.checking(operation, it, value), is_nested
            )
        if not check.takes_element:
            part = helper("containing", self.script.value((operation.value or "").strip()))
            return call(helper("expect", PAGE), f"to_have_{check.lower()}", part, timeout=timeout)
        text, absent = self.script.value(operation.value), check is Check.NO_TEXT or None
        return helper("expect_text", PAGE, text, absent=absent, timeout=timeout)

    def _in_view(self, point: Point) -> Point:
        """Playwright's mouse goes anywhere without a word."""
        (x, y), (width, height) = point, self._viewport
        if not (0 <= x < width and 0 <= y < height):
            raise CannotExportError(f"its point is outside the viewport, which is {width} by {height}")
        return point

    def _on_element(self, holder: Holder, action: actions.ElementCall, is_nested: bool = False) -> Call:
        locator = locator_of(holder.target, self.script)
        mark = (holder.target and holder.target.fingerprint) or Fingerprint()
        if is_chosen_live(locator):
            locator = named(locator, holder.target, self.script, self._language)
        takes_value = not isinstance(holder, BrowserOperation) or _uses_value(holder)
        value = self.script.value(holder.value if takes_value else None)
        return self._fitted(locator, holder.target, lambda element: action(element, value, mark), is_nested)

    def _fitted(
        self,
        locator: Expression,
        target: Target | None,
        action: Callable[[Expression], Call],
        is_nested: bool,
    ) -> Call:
        """The action in one line, unless its locator is long, or a selector that a name would explain."""
        if known := locator if isinstance(locator, Name) else self.script.variable_for(locator):
            return action(known)
        is_obscure = target and target.fingerprint and isinstance(locator, Call) and locator.name == "locator"
        margin = " " * (self._language.wrapper_width if is_nested else 0)
        if not is_obscure and self._language.fits(
            around(margin, self._language.as_statement(action(locator)))
        ):
            return action(locator)
        return action(named(locator, target, self.script, self._language))

    def _waits_of(self, turn: _StepWithDialogs) -> tuple[Call, ...]:
        effects, waits = turn.effects, []
        if Effect.OPENED_TAB in effects:
            waits.append(call(_CONTEXT, "expect_event", "page"))
        elif Effect.CLOSED_TAB in effects:
            waits.append(call(PAGE, "expect_event", "close"))
        elif Effect.DOWNLOAD in effects:
            waits.append(call(PAGE, "expect_event", "download"))
        elif Effect.NAVIGATED in effects and turn.kind not in _LOADS_A_PAGE:
            waits.append(call(PAGE, "expect_navigation"))
        if answers := self._answers_of(turn):
            waits.append(helper("answering", PAGE, *answers))
        return tuple(waits)

    def _answers_of(self, turn: _StepWithDialogs) -> list[Expression]:
        answers: list[Expression] = []
        typed: str | None = None
        for part, value in (control for step in turn.answers for control in _dialog_controls(step)):
            if part is DialogPart.FIELD:
                typed = typed if value is None else value
            else:
                accepts = part is DialogPart.ACCEPT
                answers.append(self.script.value(typed) if accepts and typed is not None else accepts)
                typed = None
        return answers

    def _set_timeout(self, timeout: int) -> None:
        if timeout != self._timeout:
            self.script.add(Do(call(_CONTEXT, "set_default_timeout", timeout)))
            self._timeout = timeout


def _uses_value(operation: BrowserOperation) -> bool:
    return bool(SPECS[operation.type].value) and not (
        operation.type is OperationType.EXPECT and not operation.checks.takes_value
    )


def _must_finish_requests(turn: _StepWithDialogs, following: _StepWithDialogs | None) -> bool:
    """Playwright waits for an element, but nothing holds back a step that names none."""
    effects, after = turn.effects, following.step.operation if following else None
    if turn.kind in (*_LOADS_A_PAGE, OperationType.EXPECT, OperationType.WAIT_FOR):
        return False
    if effects & {Effect.OPENED_TAB, Effect.CLOSED_TAB, Effect.DOWNLOAD}:
        return False
    if turn.kind in (OperationType.SCROLL_DOWN, OperationType.SCROLL_UP):
        return Effect.SENT_DATA in effects  # Its helper waits for the rest.
    if following and following.step.recipe:
        return True
    if Effect.NAVIGATED in effects:
        return False
    waits_anyway = after and (after.holders or after.type in (OperationType.EXPECT, OperationType.WAIT_FOR))
    return Effect.SENT_DATA in effects or (turn.kind in _MAY_START_REQUESTS and not waits_anyway)
