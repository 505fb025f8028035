"""Labels, buttons, fields and layouts in the window's style. Text given to them is never read as markup."""

import html
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QSplitter,
    QStyledItemDelegate,
    QToolButton,
    QWidget,
)

from webtools_gui.ui.core import theme

STRETCH = None
"""In a row or a column, the space that is left over."""
_Item = QWidget | QLayout | None


def label(text: str = "", tone: str = "", *, wrap: bool = False, selectable: bool = False) -> QLabel:
    """Return a plain-text label.

    `tone` is one of the style sheet's: muted, strong, title, good, warning or error.
    """
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("tone", tone)
    if selectable:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    if wrap:
        made.setMinimumWidth(1)  # One long word must not widen the window.
    return made


def show_text(line: QLabel, text: str) -> None:
    """Set a label's text. For a label that takes no room while it has nothing to say."""
    line.setText(text)
    line.setVisible(bool(text))


def set_tone(widget: QWidget, tone: str) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Return `text` as a tooltip, which would otherwise guess whether it is markup."""
    return f'<p style="white-space: pre-wrap">{html.escape(text[:2000])}</p>' if text else ""


def menu_text(text: str) -> str:
    """Return `text` for a menu, tab or button, where an ampersand would mark a key."""
    return text.replace("&", "&&")


def button(text: str, on_click: Callable[[], object], *, primary: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setProperty("tone", "primary" if primary else "")
    made.clicked.connect(lambda: on_click())
    return made


def flat_button(
    name: str, text: str = "", *, tip: str = "", checkable: bool = False, icon: QIcon | None = None
) -> QToolButton:
    made = QToolButton()
    if icon:
        made.setIcon(icon)
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setAccessibleName(name)
    made.setText(text)
    made.setToolTip(tip)
    made.setCheckable(checkable)
    return made


def icon_button(name: str, icon: str, on_click: Callable[[], object]) -> QToolButton:
    made = flat_button(name, tip=name)
    made.setIcon(theme.icon(icon))
    made.clicked.connect(lambda: on_click())
    return made


def menu_button(text: str, icon: str, menu: QMenu) -> QToolButton:
    made = flat_button(text, text, icon=theme.icon(icon))
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setMenu(menu)
    return made


def popup_menu(name: str, parent: QWidget) -> QMenu:
    """A menu to pop up once. It is deleted when it closes."""
    made = QMenu(parent)
    made.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    made.setAccessibleName(name)
    return made


def action_button(action: QAction, *, text: bool = False) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setAccessibleName(action.iconText())
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def line_edit(name: str, placeholder: str = "", *, icon: str | None = None) -> QLineEdit:
    made = QLineEdit()
    made.setAccessibleName(name)
    made.setPlaceholderText(placeholder)
    made.setMaxLength(2**31 - 1)  # By default, Qt cuts a pasted text at 32,767 characters in silence.
    if icon:
        made.addAction(theme.icon(icon, "muted"), QLineEdit.ActionPosition.LeadingPosition)
    return made


def combo_box(name: str, choices: dict[str, str] | None = None) -> QComboBox:
    """Return a combo box. `choices` maps each item's data to its words."""
    made = QComboBox()
    made.setAccessibleName(name)
    made.setItemDelegate(QStyledItemDelegate(made))  # The default one ignores the style sheet.
    made.setMaxVisibleItems(16)
    for data, words in (choices or {}).items():
        made.addItem(words, str(data))
    return made


def number_box(name: str, maximum: int, *, zero: str = "", suffix: str = "") -> QSpinBox:
    """Return a spin box. With `zero`, the number may be 0, which is shown as those words."""
    made = QSpinBox()
    made.setAccessibleName(name)
    made.setRange(0 if zero else 1, maximum)
    made.setSpecialValueText(zero)
    made.setSuffix(suffix)
    made.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    return made


def row(*items: _Item, margin: int = 0, gap: int = theme.GAP, grow: _Item = None) -> QBoxLayout:
    """Lay `items` side by side. The one named by `grow` takes the room that is left."""
    return _box(QBoxLayout.Direction.LeftToRight, items, margin, gap, grow)


def column(*items: _Item, margin: int = 0, gap: int = theme.GAP, grow: _Item = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin, gap, grow)


def empty_layout(layout: QLayout) -> None:
    """Delete the widgets in `layout`."""
    while (item := layout.takeAt(0)) and (widget := item.widget()):
        widget.hide()
        widget.deleteLater()


def form(rows: dict[str, QWidget | QLayout]) -> QFormLayout:
    made = QFormLayout()
    made.setContentsMargins(0, 0, 0, 0)
    made.setSpacing(theme.GAP)
    made.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for words, field in rows.items():
        made.addRow(words, field)
    return made


def framed(layout: QLayout, tone: str = "") -> QFrame:
    """A widget around `layout`. `tone` is one of the style sheet's: bar, card or side."""
    made = QFrame()
    made.setProperty("tone", tone)
    made.setLayout(layout)
    return made


def bar(*items: _Item, grow: _Item = None) -> QFrame:
    """The strip of controls at the top of a panel."""
    return framed(row(*items, margin=theme.TIGHT, gap=theme.TIGHT, grow=grow), "bar")


def splitter(first: QWidget, second: QWidget, percent: int, *, stacked: bool = False) -> QSplitter:
    """Return two widgets side by side or stacked, of which the first starts with this share of the room."""
    made = QSplitter(childrenCollapsible=False, handleWidth=1)
    made.setOrientation(Qt.Orientation.Vertical if stacked else Qt.Orientation.Horizontal)
    made.addWidget(first)
    made.addWidget(second)
    made.setSizes([percent * 100, (100 - percent) * 100])
    return made


def scrolling(layout: QLayout) -> QScrollArea:
    """A widget around `layout` that scrolls when it is too small, so that nothing is cut off."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(framed(layout, "surface"))
    return area


def _box(
    direction: QBoxLayout.Direction, items: tuple[_Item, ...], margin: int, gap: int, grow: _Item
) -> QBoxLayout:
    made = QBoxLayout(direction)
    made.setContentsMargins(margin, margin, margin, margin)
    made.setSpacing(gap)
    for item in items:
        if item is None:
            made.addStretch(1)
        elif isinstance(item, QLayout):
            made.addLayout(item, int(item is grow))
        else:
            made.addWidget(item, int(item is grow))
    return made
