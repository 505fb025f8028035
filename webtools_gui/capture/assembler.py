"""Joining a program's input into actions: keys into a word, moves into a drag. It does no I/O."""

import itertools
import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from webtools_gui.capture.events import (
    ActionBegan,
    ActionEnded,
    Command,
    DialogAnswer,
    Event,
    FieldValue,
    Idle,
    Input,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseMove,
    MouseUp,
    PageUsed,
    Returned,
    Text,
    Update,
)
from webtools_gui.model.errors import Failure
from webtools_gui.model.operation import LONGEST_HOLD_MS, BrowserOperation, Modifier, OperationType, Place
from webtools_gui.model.program import ActionTarget
from webtools_gui.model.target import DialogPart, Target

_EDITING_KEYS = ("Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End", "Control+a", "Meta+a")
_LEAST_DRAG_PIXELS = 5
_MOST_POINTS = 50
_LONG_PRESS_SECONDS = 0.5
_PLACE = {"x", "y", "offset", "target", "element_index"}


@dataclass(eq=False)
class _Action:
    number: int
    operation: BrowserOperation
    tab: str
    target: ActionTarget
    began_at: float
    returned_at: float = 0
    is_open: bool = False
    """More input may join it."""
    calls: set[Hashable] = field(default_factory=set)
    """Those that have not returned."""
    failure: Failure | None = None
    error: str = ""
    text: str | None = None
    """Set for a word."""
    replaces_text: bool = False
    is_secret: bool = False
    held: str | None = None
    """The key or button that is down."""
    held_since: float = 0
    path: list[Place] = field(default_factory=list)


@dataclass
class _Tab:
    latest: _Action | None = None
    pointer: tuple[Place, ActionTarget] | None = None
    hover: MouseMove | None = None
    held_keys: set[str] = field(default_factory=set)
    was_used: bool = False


class ActionAssembler:
    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._tabs: dict[str, _Tab] = {}
        self._actions: list[_Action] = []
        self._updates: list[Update] = []

    @property
    def has_open_action(self) -> bool:
        return bool(self._actions)

    def feed(self, event: Event) -> tuple[list[Update], int | None]:
        """Return what has begun and ended, and the number of the action to which the event belongs."""
        action = None
        match event:
            case Returned():
                self._on_return(event)
            case PageUsed(name):
                (tab := self._tab(name)).was_used = True
                if (last := tab.latest) and last.operation.type is OperationType.CLICK and not last.held:
                    self._close(tab)  # No second click follows, and its page can be read.
            case Idle():
                for tab in self._tabs.values():
                    if tab.latest and not (tab.latest.held or tab.latest.calls):
                        self._close(tab)
            case Input():
                if action := self._on_input(self._tab(event.tab), event):
                    action.calls.add(event.id)
        self._end_finished()
        updates, self._updates = self._updates, []
        return updates, action.number if action else None

    def finish(self) -> list[Update]:
        """End what waits only for more input. An action whose call never returned gets no end."""
        for tab in self._tabs.values():
            self._close(tab)
        return self.feed(Idle())[0]

    def _tab(self, name: str) -> _Tab:
        return self._tabs.setdefault(name, _Tab())

    def _on_input(self, tab: _Tab, event: Input) -> _Action | None:
        latest = tab.latest if tab.latest and tab.latest.is_open else None
        press = latest if latest and latest.held and latest.operation.type is OperationType.CLICK else None
        match event:
            case Command(operation=operation) if press and operation.type is OperationType.HOVER:
                return self._move(tab, event, _place_of(operation), press)
            case Command(operation=operation):
                action = self._begin(tab, event, operation)
                if operation.spec.points and (operation.point or operation.target):
                    tab.pointer = operation.to or _place_of(operation), event.target
                return action
            case MouseMove():
                return self._move(tab, event, event.place, press)
            case MouseDown():
                return self._press(tab, event, latest)
            case MouseUp() if press:
                self._release(tab, event, press)
                return press
            case Text():
                return self._type(tab, event, latest)
            case FieldValue():
                return self._fill(tab, event, latest)
            case KeyDown():
                return self._key_down(tab, event, latest)
            case KeyUp():
                return self._key_up(tab, event, latest)
            case DialogAnswer():
                return self._answer(tab, event)
        return None

    def _begin(self, tab: _Tab, event: Input, operation: BrowserOperation, **state: Any) -> _Action:
        for each in self._tabs.values():  # Typing in another tab has ended too.
            if each is tab or (each.latest and not each.latest.held):
                self._close(each)
        self._end_finished()
        self._report_hover(tab)
        tab.latest = action = _Action(
            next(self._numbers), operation, event.tab, event.target, event.time, **state
        )
        tab.was_used = False
        self._actions.append(action)
        more = (
            {"has_happened": event.has_happened, "script": event.script} if isinstance(event, Command) else {}
        )
        self._updates.append(
            ActionBegan(
                number=action.number, operation=operation, target=event.target, call=event.call, **more
            )
        )
        return action

    def _close(self, tab: _Tab) -> None:
        if (action := tab.latest) and action.is_open:
            action.is_open = False
            if action.held and action.operation.type is OperationType.PRESS:
                tab.held_keys.add(action.held)
                action.operation = BrowserOperation(type=OperationType.KEY_DOWN, value=action.held)
            elif action.held:
                action.operation = _as_drag(action)

    def _end_finished(self) -> None:
        for action in [each for each in self._actions if not (each.is_open or each.calls)]:
            self._actions.remove(action)
            operation: BrowserOperation | None = action.operation
            if action.text is not None:
                operation = (
                    action.operation.model_copy(update={"value": action.text}) if action.text else None
                )
            self._updates.append(
                ActionEnded(
                    number=action.number,
                    operation=operation,
                    failure=action.failure,
                    error=action.error,
                    seconds=max(0, action.returned_at - action.began_at),
                    replaces_text=action.replaces_text,
                    is_secret=action.is_secret,
                )
            )

    def _on_return(self, event: Returned) -> None:
        if action := next((each for each in self._actions if event.id in each.calls), None):
            action.calls.remove(event.id)
            action.returned_at = event.time
            action.held_since = action.held_since or event.time  # Not from the call: it may have been held.
            if event.failure:
                action.failure, action.is_open = action.failure or event.failure, False
                action.error = action.error or event.error

    def _move(self, tab: _Tab, event: Input, place: Place, press: _Action | None) -> _Action | None:
        tab.pointer = place, event.target
        if press:
            press.path.append(place)
        elif isinstance(event, MouseMove):
            if tab.was_used:  # The program has looked at what the last move brought up.
                self._close(tab)
                self._end_finished()
                self._report_hover(tab)
            tab.hover, tab.was_used = event, False
        return press

    def _report_hover(self, tab: _Tab) -> None:
        if move := tab.hover:
            tab.hover, number = None, next(self._numbers)
            hover = BrowserOperation(
                type=OperationType.HOVER, **{name: getattr(move.place, name) for name in _PLACE}
            )
            self._updates += [
                ActionBegan(
                    number=number, operation=hover, target=move.target, call=move.call, has_happened=True
                ),
                ActionEnded(number=number, operation=hover),
            ]

    def _press(self, tab: _Tab, event: MouseDown, latest: _Action | None) -> _Action:
        place, target = tab.pointer or (Place(x=0, y=0), event.target)
        if event.point:
            place, target = Place(x=event.point[0], y=event.point[1]), event.target
        tab.pointer = place, target
        # A client that interpolates its moves ends a rounding error away from the point that it presses.
        if (move := tab.hover) and (_is_near(move.place, place) or _is_on_same_element(move.place, place)):
            tab.hover = None
        click = latest.operation if latest and latest.operation.type is OperationType.CLICK else None
        if latest and click and _place_of(click) == place and event.clicks > click.clicks:
            latest.operation, latest.held = (
                click.model_copy(update={"clicks": min(event.clicks, 3)}),
                event.button,
            )
            return latest
        click = BrowserOperation(
            type=OperationType.CLICK,
            button=event.button,
            clicks=1 if event.touch else min(max(event.clicks, 1), 3),
            modifiers=event.modifiers,
            touch=event.touch,
            **{name: getattr(place, name) for name in _PLACE},
        )
        located = Input(id=event.id, time=event.time, tab=event.tab, target=target, call=event.call)
        return self._begin(tab, located, click, is_open=True, held=event.button)

    def _release(self, tab: _Tab, event: MouseUp, press: _Action) -> None:
        if event.point and (not press.path or press.path[-1].point != event.point):
            self._move(tab, event, Place(x=event.point[0], y=event.point[1]), press)
        press.operation, press.held = _as_drag(press), None
        if (
            press.operation.type is OperationType.CLICK
            and press.operation.clicks == 1
            and not press.operation.touch
        ):
            press.operation = _with_hold(press, event.time)
        press.is_open = press.operation.type is OperationType.CLICK  # A second click may follow.

    def _type(self, tab: _Tab, event: Text, latest: _Action | None) -> _Action:
        if len(event.text) == 1 and any(key.startswith(("Control", "Alt", "Meta")) for key in tab.held_keys):
            return self._begin(tab, event, BrowserOperation(type=OperationType.PRESS, value=event.text))
        word = latest if latest and latest.text is not None else None
        if word and not event.replaces:
            # A client that has cleared a field by script goes on to focus it, and then types.
            has_same_focus = not (tab.was_used and word.text) and not event.target.selector
            if has_same_focus or (event.target.selector and event.target.selector == word.target.selector):
                word.text, tab.was_used = f"{word.text}{event.text}", False
                return word
        typing = BrowserOperation(type=OperationType.TYPE, value=event.text or " ")
        return self._begin(tab, event, typing, is_open=True, text=event.text, replaces_text=event.replaces)

    def _fill(self, tab: _Tab, event: FieldValue, latest: _Action | None) -> _Action:
        """It begins with no value, as part of a password would be masked wherever it stands."""
        field = event.field
        if not (
            latest
            and latest.operation.type is OperationType.FILL
            and _is_near(_place_of(latest.operation), field)
        ):
            filling = BrowserOperation(
                type=OperationType.FILL, target=field.target, element_index=field.element_index, value=""
            )
            latest = self._begin(tab, event, filling, is_open=True, is_secret=event.is_secret)
        latest.operation = latest.operation.model_copy(update={"value": event.value})
        return latest

    def _key_down(self, tab: _Tab, event: KeyDown, latest: _Action | None) -> _Action:
        chord = "+".join([*event.modifiers, event.key])
        if (
            latest
            and latest.text is not None
            and chord in _EDITING_KEYS
            and not (tab.was_used and latest.text)
        ):
            latest.text = latest.text[:-1] if chord == "Backspace" else latest.text
            latest.replaces_text = True
            return latest
        if event.key.removesuffix("Left").removesuffix("Right") in (*Modifier, "ControlOrMeta"):
            tab.held_keys.add(event.key)
            return self._begin(tab, event, BrowserOperation(type=OperationType.KEY_DOWN, value=event.key))
        pressing = BrowserOperation(type=OperationType.PRESS, value=chord)
        return self._begin(tab, event, pressing, is_open=True, held=event.key)

    def _key_up(self, tab: _Tab, event: KeyUp, latest: _Action | None) -> _Action | None:
        if latest and latest.held == event.key:
            latest.operation, latest.held = _with_hold(latest, event.time), None
            if len(key := latest.operation.value or "") == 1 and not latest.operation.hold_ms:
                latest.operation, latest.text = BrowserOperation(type=OperationType.TYPE, value=key), key
            latest.is_open = False
            return latest
        if event.key in tab.held_keys:
            tab.held_keys.remove(event.key)
            return self._begin(tab, event, BrowserOperation(type=OperationType.KEY_UP, value=event.key))
        return latest

    def _answer(self, tab: _Tab, event: DialogAnswer) -> _Action:
        """The call that opened the dialog returns only after this, but it has done its work."""
        for action in self._actions:
            if action.tab == event.tab:
                action.calls.clear()
        if event.accepts and event.text is not None:
            field = Target(dialog=DialogPart.FIELD)
            answer = BrowserOperation(type=OperationType.FILL, target=field, value=event.text)
            given = Command(
                id=None,
                tab=event.tab,
                target=event.target,
                call=event.call,
                operation=answer,
                has_happened=True,
            )
            self._begin(tab, given, answer)
        button = Target(dialog=DialogPart.ACCEPT if event.accepts else DialogPart.DISMISS)
        return self._begin(tab, event, BrowserOperation(type=OperationType.CLICK, target=button))


def _place_of(operation: BrowserOperation) -> Place:
    return Place.model_construct(**{name: getattr(operation, name) for name in _PLACE})


def _as_drag(press: _Action) -> BrowserOperation:
    """Return the click as it is, if the pointer has stayed."""
    click, path = press.operation, press.path
    if all(_is_near(_place_of(click), each) for each in path):
        return click
    via = [each for each in path[:-1] if each.point]
    return BrowserOperation(
        type=OperationType.DRAG,
        via=tuple(via[:: len(via) // _MOST_POINTS + 1]),
        to=path[-1],
        modifiers=click.modifiers,
        **{name: getattr(click, name) for name in _PLACE},
    )


def _is_on_same_element(one: Place, other: Place) -> bool:
    return bool(one.target and other.target and one.target.locators == other.target.locators)


def _is_near(one: Place, other: Place) -> bool:
    if one.point and other.point:
        return math.dist(one.point, other.point) < _LEAST_DRAG_PIXELS
    is_same_element = _is_on_same_element(one, other)
    return is_same_element and math.dist(one.offset or (0, 0), other.offset or (0, 0)) < _LEAST_DRAG_PIXELS


def _with_hold(action: _Action, now: float) -> BrowserOperation:
    seconds = now - action.held_since if action.held_since else 0
    is_long = seconds >= _LONG_PRESS_SECONDS
    return action.operation.model_copy(
        update={"hold_ms": min(round(seconds * 1000), LONGEST_HOLD_MS)} if is_long else {}
    )
