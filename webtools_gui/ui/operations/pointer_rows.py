"""The rows of a form that say where the pointer goes and how it clicks."""

from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QLineEdit, QWidget

from webtools_gui.model.operation import BrowserOperation, Button, Modifier, Placed, Point
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.ui.core.selection import Selection
from webtools_gui.ui.operations.drafting import read_point
from webtools_gui.ui.operations.picker import ElementPicker
from webtools_gui.ui.widgets.basics import STRETCH, combo_box, line_edit, row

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
        self.rows: dict[str, tuple[str, QWidget | QLayout]] = {
            "To": ("to", row(self._end, self._end_point, grow=self._end)),
            "Via": ("via", self._via),
            "With": ("button", row(self._button, self._clicks, STRETCH)),
            "Holding": ("modifiers", row(*self._held.values(), STRETCH)),
        }
        """By its label, the field that each row is for, and the row."""
        self._page = Snapshot()
        self._end.changed.connect(self.changed)
        self._end.activated.connect(self._end_point.clear)
        for edit in (self.point, self._end_point, self._via):
            edit.textChanged.connect(self.changed)
        for box in (self._button, self._clicks):
            box.currentIndexChanged.connect(self.changed)
        for check in self._held.values():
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

    def _text_of(self, place: Placed | None, owner: Placed | None = None) -> str:
        point: Point | None = place.point if place else None
        if place and not point and place.offset:
            element = self._page.element(place.element_index or (owner or place).element_index)
            if element and element.box:
                point = element.box.x + place.offset[0], element.box.y + place.offset[1]
        return "{:g}, {:g}".format(*point) if point else ""


def _point_edit(name: str) -> QLineEdit:
    edit = line_edit(name, "or X, Y")
    edit.setFixedWidth(_POINT_WIDTH)
    return edit


def _place(text: str) -> dict[str, Any]:
    return {key.upper(): value for key, value in read_point(text).items()}
