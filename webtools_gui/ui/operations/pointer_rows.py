"""The rows of a form that say where the pointer goes and how it clicks, and those that take numbers."""

from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QLineEdit, QWidget

from webtools_gui.model.operation import LONGEST_HOLD_MS, BrowserOperation, Button, Modifier, Placed, Point
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.ui.core.selection import Selection
from webtools_gui.ui.operations.drafting import read_numbers, read_point
from webtools_gui.ui.operations.picker import ElementPicker
from webtools_gui.ui.widgets.basics import STRETCH, combo_box, line_edit, number_box, row

NUMBER_LISTS = {
    "delta": ("By", "Pixels right and down, such as: 0, 400"),
    "size": ("Size", "Width and height, such as: 390, 700"),
    "positions": ("Indexes", "Or the options' indexes from 0, such as: 0, 2"),
}
"""The label and the hint of each field that is a list of numbers."""
_POINT_WIDTH = 104


class PointerRows(QObject):
    """A point that is typed goes before the element beside it. `point` is left for its owner to place."""

    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.point, self._end_point = _point_edit("Point"), _point_edit("To point")
        self._end = ElementPicker(Selection(self))
        self._end.setAccessibleName("To element")
        self._via = line_edit("Via", "Points on the way, such as: 40, 25; 60, 30")
        self._button = combo_box("Button", {button: f"{button.title()} button" for button in Button})
        self._clicks = combo_box("Clicks", {"1": "once", "2": "twice", "3": "three times"})
        self._held = {key: QCheckBox(key.value) for key in Modifier}
        self._touch = QCheckBox("Tap")
        self._hold = number_box("Down for", LONGEST_HOLD_MS, zero="an instant", suffix=" ms")
        self._lists = {name: line_edit(*words) for name, words in NUMBER_LISTS.items()}
        self.rows: dict[str, tuple[str, QWidget | QLayout]] = {
            "To": ("to", row(self._end, self._end_point, grow=self._end)),
            "Via": ("via", self._via),
            "With": ("button", row(self._button, self._clicks, self._touch, STRETCH)),
            "Holding": ("modifiers", row(*self._held.values(), STRETCH)),
            "Down for": ("hold_ms", row(self._hold, STRETCH)),
            **{NUMBER_LISTS[name][0]: (name, edit) for name, edit in self._lists.items()},
        }
        """By its label, the field that each row is for, and the row."""
        self._page = Snapshot()
        self._end.changed.connect(self.changed)
        self._end.activated.connect(self._end_point.clear)
        for edit in (self.point, self._end_point, self._via, *self._lists.values()):
            edit.textChanged.connect(self.changed)
        for box in (self._button, self._clicks):
            box.currentIndexChanged.connect(self.changed)
        self._hold.valueChanged.connect(self.changed)
        for check in (*self._held.values(), self._touch):
            check.toggled.connect(self.changed)

    def data(self) -> dict[str, Any]:
        """The JSON of each field that is not as it would be by default."""
        end = {"ElementIndex": self._end.element.index} if self._end.element else None
        button, clicks = self._button.currentData(), int(self._clicks.currentData())
        data = {
            "via": [_place(text) for text in self._via.text().split(";") if text.strip()],
            "to": _place(self._end_point.text()) or end,
            "button": None if button == Button.LEFT else str(button),
            "clicks": None if clicks == 1 else clicks,
            "modifiers": [key.value for key, check in self._held.items() if check.isChecked()],
            "hold_ms": self._hold.value(),
            "touch": self._touch.isChecked(),
            **{name: read_numbers(edit.text()) for name, edit in self._lists.items()},
        }
        return read_point(self.point.text()) | {name: value for name, value in data.items() if value}

    def show_page(self, page: Snapshot) -> None:
        self._page = page
        self._end.offer(page.elements, optional=False, keep=True)
        self._end.setPlaceholderText("Choose here, or drag on the page")

    def load(self, operation: BrowserOperation | None) -> None:
        """Show an operation's pointer settings. With none, they are as new."""
        end = operation.to if operation else None
        self.point.setText(self._text_of(operation))
        self._end.choose(end.element_index if end else None)
        self._end_point.setText(self._text_of(end))
        via = operation.via if operation else ()
        self._via.setText("; ".join(self._text_of(place, operation) for place in via))
        self._button.setCurrentIndex(list(Button).index(operation.button) if operation else 0)
        self._clicks.setCurrentIndex(operation.clicks - 1 if operation else 0)
        for key, check in self._held.items():
            check.setChecked(operation is not None and key in operation.modifiers)
        self._touch.setChecked(operation is not None and operation.touch)
        self._hold.setValue((operation and operation.hold_ms) or 0)
        for name, edit in self._lists.items():
            edit.setText(numbers_text(getattr(operation, name, None) or ()))

    def _text_of(self, place: Placed | None, owner: Placed | None = None) -> str:
        point: Point | None = place.point if place else None
        if place and not point and place.offset:
            element = self._page.element(place.element_index or (owner or place).element_index)
            if element and element.box:
                point = element.box.x + place.offset[0], element.box.y + place.offset[1]
        return "{:g}, {:g}".format(*point) if point else ""


def numbers_text(numbers: tuple[float, ...]) -> str:
    return ", ".join(f"{number:.10g}" for number in numbers)


def _point_edit(name: str) -> QLineEdit:
    edit = line_edit(name, "or X, Y")
    edit.setFixedWidth(_POINT_WIDTH)
    return edit


def _place(text: str) -> dict[str, Any]:
    return {key.upper(): value for key, value in read_point(text).items()}
