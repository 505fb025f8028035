"""The JSON that Chrome DevTools Recorder exports."""

from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, ValidationError

from webtools_gui.exchange.importers.chrome_selectors import Selectors, is_surface, target_of
from webtools_gui.exchange.importers.common import ImportedModel, UnsupportedStepError, is_internal_page
from webtools_gui.exchange.reading import check_count
from webtools_gui.model.base import fold
from webtools_gui.model.emulation import Emulation
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.operation import BrowserOperation, Button, Check, OperationType
from webtools_gui.model.sequence import Sequence, SequenceStep
from webtools_gui.model.snapshot import Effect
from webtools_gui.model.target import LocatorKind, Target
from webtools_gui.model.text import explain, shorten

_MODIFIERS = ("Control", "Alt", "Shift", "Meta")
_BUTTONS = {"primary": Button.LEFT, "auxiliary": Button.MIDDLE, "secondary": Button.RIGHT}
_HISTORY_BUTTONS = {"back": OperationType.BACK, "forward": OperationType.FORWARD}
_MOST_SCREENS = 50
_USUAL_HEIGHT = 1080
_FIRST_TAB = "1"

_Side = Annotated[int, Field(gt=0, le=20_000)]


class _Event(ImportedModel):
    type: str = ""


class _Step(ImportedModel):
    type: str
    timeout: int | None = None
    asserted_events: list[_Event] = Field(default_factory=list)
    target: str = ""
    frame: list[NonNegativeInt] = Field(default_factory=list)
    selectors: Selectors = Field(default_factory=list)
    url: str | None = None
    value: str | None = None
    key: str = ""
    button: str = "primary"
    offset_x: float | None = None
    offset_y: float | None = None
    width: _Side | None = None
    height: _Side | None = None
    is_mobile: bool = False
    has_touch: bool = False
    device_scale_factor: float = 1
    duration: float | None = None
    x: float = 0
    y: float = 0
    operator: str = ">="
    count: int = 1
    visible: bool = True
    properties: Any = None
    attributes: Any = None


class _Flow(ImportedModel):
    title: str = ""
    timeout: int | None = None
    steps: list[Any]


def read_chrome_recording(data: Any) -> tuple[Sequence, list[str]]:
    """The sequence, and a line for each step that it does not repeat exactly."""
    sequence, warnings, _ = read_numbered_recording(data)
    return sequence, warnings


def read_numbered_recording(data: Any) -> tuple[Sequence, list[str], list[int]]:
    """The same, with the number in the file of each step of the sequence."""
    flow = _Flow.read(data, "Chrome recording")
    check_count(flow.steps)
    importer = _Importer(flow.timeout)
    numbers: list[int] = []
    for number, entry in enumerate(flow.steps, 1):
        step = _Step.read(entry, f"Step {number}")
        importer.add(step, f"Step {number} ({shorten(step.type, 40)})")
        check_count(importer.steps)
        numbers += [number] * (len(importer.steps) - len(numbers))
    sequence = Sequence(
        steps=tuple(importer.steps),
        title=flow.title,
        viewport=importer.viewport,
        emulation=importer.emulation,
    )
    return sequence, importer.warnings, numbers


class _Importer:
    """Follows what Chrome spreads over several steps: the tab, the keys held down and the scroll position."""

    def __init__(self, timeout: int | None) -> None:
        self.steps: list[SequenceStep] = []
        self.warnings: list[str] = []
        self.viewport: tuple[int, int] | None = None
        self.emulation = Emulation()
        self._size: tuple[int, int] | None = None
        self._timeout = timeout
        self._tab: str | None = _FIRST_TAB
        self._open_tabs = {_FIRST_TAB}
        self._held: dict[str, None] = {}
        self._screens_down: dict[str, int] = {}

    def add(self, step: _Step, place: str) -> None:
        try:
            self._translate(step, place)
        except UnsupportedStepError as error:
            self.warnings.append(f"{place} was left out: {error}")
        except ValidationError as error:
            raise FileFormatError(f"{place}: {explain(error)}") from None
        else:
            if self.steps and any(fold(event.type) == "navigation" for event in step.asserted_events):
                self.steps[-1] = self.steps[-1].model_copy(update={"effects": (Effect.NAVIGATED,)})
                self._screens_down.clear()

    def _translate(self, step: _Step, place: str) -> None:
        match fold(step.type):
            case "setviewport":
                self._set_viewport(step)
            case "navigate":
                if step.url is None or not is_internal_page(step.url):
                    self._append(step, OperationType.NAVIGATE, step.url)
                    self._screens_down.clear()
            case "click" if kind := _HISTORY_BUTTONS.get(fold(step.button)):
                self._append(step, kind)
            case "click" | "doubleclick":
                self._click(step)
            case "close":
                self._close(step)
            case "hover":
                self._append(step, OperationType.HOVER, target=_target(step))
            case "change":
                self._change(step)
            case "keydown" if step.key in _MODIFIERS:
                self._held[step.key] = None
            case "keydown":
                key = "Space" if step.key == " " else step.key
                self._append(step, OperationType.PRESS, "+".join([*self._held, key]))
            case "keyup":
                self._held.pop(step.key, None)
            case "scroll":
                self._scroll(step, place)
            case "waitforelement":
                self._wait(step, place)
            case "waitforexpression":
                raise UnsupportedStepError("it is code, which is never run")
            case _:
                raise UnsupportedStepError("no operation does this")

    def _append(
        self,
        step: _Step,
        kind: OperationType,
        value: str | None = None,
        target: Target | None = None,
        **more: Any,
    ) -> None:
        if (tab := _tab_of(step)) != self._tab:
            self._tab = tab
            self._open_tabs.add(tab)
            self.steps.append(
                SequenceStep.literal(BrowserOperation(type=OperationType.SWITCH_TAB, value=tab))
            )
        timeout = step.timeout or self._timeout
        operation = BrowserOperation(type=kind, value=value, target=target, timeout_ms=timeout, **more)
        self.steps.append(SequenceStep.literal(operation))

    def _change(self, step: _Step) -> None:
        target = _target(step, is_field=True)
        roles = {way.value for way in target.locators if way.kind is LocatorKind.ROLE}
        if roles and roles <= {"checkbox", "radio", "switch"} and step.value in ("true", "false"):
            self._append(
                step, OperationType.CHECK if step.value == "true" else OperationType.UNCHECK, target=target
            )
        else:
            self._append(step, OperationType.FILL, step.value, target)

    def _click(self, step: _Step) -> None:
        if (button := _BUTTONS.get(fold(step.button))) is None:
            raise UnsupportedStepError("no operation uses that button")
        has_offset = step.offset_x is not None and step.offset_y is not None and is_surface(step.selectors)
        self._append(
            step,
            OperationType.CLICK,
            target=_target(step),
            button=button,
            clicks=2 if fold(step.type) == "doubleclick" else 1,
            modifiers=tuple(self._held),
            hold_ms=step.duration and step.duration // 1,
            offset=(step.offset_x, step.offset_y) if has_offset else None,
        )

    def _close(self, step: _Step) -> None:
        if self._open_tabs <= {_tab_of(step)}:
            raise UnsupportedStepError("a replay keeps its last tab open")
        self._append(step, OperationType.CLOSE_TAB)
        self._open_tabs.discard(_tab_of(step))
        self._tab = next(iter(self._open_tabs)) if len(self._open_tabs) == 1 else None

    def _set_viewport(self, step: _Step) -> None:
        size = (step.width, step.height) if step.width and step.height else None
        if size is None:
            raise UnsupportedStepError("it lacks a width or a height")
        if not self.steps:
            scale = None if step.device_scale_factor in (0, 1) else step.device_scale_factor
            self.viewport = size
            self.emulation = Emulation(
                is_mobile=step.is_mobile or None, has_touch=step.has_touch or None, device_scale_factor=scale
            )
        elif size != self._size:
            self._append(step, OperationType.RESIZE, size=size)
        self._size = size

    def _scroll(self, step: _Step, place: str) -> None:
        pane, height = str(step.selectors), self._size[1] if self._size else _USUAL_HEIGHT
        wanted = min(max(-int(-step.y // height), 0), _MOST_SCREENS)
        screens = wanted - self._screens_down.get(pane, 0)
        if not screens:
            raise UnsupportedStepError("operations scroll up or down by whole screens")
        kind = OperationType.SCROLL_DOWN if screens > 0 else OperationType.SCROLL_UP
        for _ in range(abs(screens)):
            self._append(step, kind, target=_target(step) if step.selectors else None)
        self._screens_down[pane] = wanted
        if step.x or wanted * height != step.y:
            self.warnings.append(f"{place} scrolls by whole screens, not to the exact position")

    def _wait(self, step: _Step, place: str) -> None:
        target = _target(step)
        plain = [way for way in target.locators if way.kind is LocatorKind.CSS and not way.within]
        is_absent = not step.visible or (step.count == 0 and step.operator != ">=")
        if is_absent and plain:  # A role that was guessed wrong would be absent from any page.
            by_css = target.model_copy(update={"locators": (plain[0],)})
            self._append(step, OperationType.EXPECT, target=by_css, check=Check.HIDDEN)
        elif is_absent or step.count < 1 or step.operator == "<=":
            raise UnsupportedStepError(
                "an Expect waits for none of a CSS selector's matches, or for an element"
            )
        elif plain and not target.frames:
            self._append(step, OperationType.WAIT_FOR, plain[0].value)
        else:
            self._append(step, OperationType.EXPECT, target=target)
        if step.count > 1 or step.properties or step.attributes:
            self.warnings.append(f"{place} waits for the element, but not for its count or properties")


def _tab_of(step: _Step) -> str:
    return _FIRST_TAB if fold(step.target) in ("main", "") else step.target


def _target(step: _Step, *, is_field: bool = False) -> Target:
    return target_of(step.selectors, step.frame, is_field=is_field)
