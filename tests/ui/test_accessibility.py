"""Every screen, panel and dialog, as it is with a run under way: names, the keyboard and contrast."""

import asyncio
from collections import Counter

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QHeaderView,
    QLabel,
    QLineEdit,
    QScrollArea,
    QScrollBar,
    QSpinBox,
    QTabBar,
    QWidget,
)

from tests.support.walk import KINDS
from tests.support.window import until
from webtools_gui.pictures import numbering
from webtools_gui.ui.core import theme


def contrast(*colours):
    def luminance(colour):
        channels = QColor(colour).getRgbF()
        red, green, blue, _ = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    darker, lighter = sorted(map(luminance, colours))
    return lighter / darker


def shown(window, kind=QWidget):
    return [w for w in window.findChildren(kind) if w.isVisible() and w.isEnabled() and w.window() is window]


def controls(window):
    """Without the parts of other controls, and Qt's buttons on a dock, which the View menu stands in for."""
    return [
        widget
        for widget in shown(window)
        if isinstance(widget, KINDS)
        and not isinstance(widget, QScrollArea | QScrollBar | QHeaderView)
        and not isinstance(widget.parent(), QSpinBox | QComboBox | QLineEdit | QTabBar)
        and not widget.objectName().startswith("qt_dockwidget")
        and widget.property("tone") != "picture"
        and not widget.visibleRegion().isEmpty()
    ]


def name_of(widget):
    if isinstance(widget, QComboBox | QTabBar):  # Qt would give the chosen item's words.
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def tab_stops(window):
    """What the Tab key reaches, and the control that keeps it, if one does."""
    stops, focus = [], None
    window.focusNextChild()
    while (focus := window.focusWidget()) not in stops:
        stops.append(focus)
        QTest.keyClick(focus, Qt.Key.Key_Tab)
    return stops, focus if len(stops) > 1 and focus is stops[-1] else None


def faults_of_use(window):
    stops, trap = tab_stops(window)
    if trap:
        yield f"{name_of(trap)} keeps the Tab key"
    for widget in controls(window):
        what = f"{type(widget).__name__} {name_of(widget)!r} in {type(widget.parent()).__name__}"
        if not name_of(widget):
            yield f"{what} has no name"
        group = widget.group() if isinstance(widget, QAbstractButton) else None
        by_arrows = group.buttons() if group else ()
        is_steered = name_of(widget) == "Commands"  # By the arrows in the palette's field.
        if not (trap or is_steered or any(each in stops for each in (widget, *by_arrows))):
            yield f"{what} is out of the keyboard's reach"


def faults_of_contrast(window):
    """Each text's colour against the commonest one that is painted behind it."""
    picture = window.grab().toImage()
    for widget in shown(window, QLabel) + shown(window, QAbstractButton):
        area = widget.visibleRegion().boundingRect().translated(widget.mapTo(window, QPoint()))
        if widget.text() and area.width() > 8 and area.height() > 8:
            columns, rows = range(area.left(), area.right(), 7), range(area.top(), area.bottom(), 3)
            ((ground, _),) = Counter(picture.pixel(x, y) for x in columns for y in rows).most_common(1)
            if (ratio := contrast(widget.palette().color(widget.foregroundRole()), ground)) < 4.5:
                yield f"{widget.text()!r} has a contrast of {ratio:.1f}"


async def every_view(person, shop):
    """Yield the name and the window of each thing that a person can bring up."""
    context, shell = person.context, person.shell
    await person.settle()
    yield "First screen", shell
    await person.go(shop.url)
    await person.open_tab("Agent")
    person.type("Goal", "find the pricing page and extract the plans")
    for _ in range(3):
        await person.click("Step")
    panels = {
        shell.dock_area.tabs.tabText(n): shell.dock_area.tabs.widget(n)
        for n in range(shell.dock_area.tabs.count())
    }
    for title, panel in (
        panels | {title: dock.widget() for title, dock in shell.dock_area.docks.items()}
    ).items():
        shell.reveal(panel)
        await person.settle()
        yield title, shell
    context.show_step(2)
    await person.settle()
    yield "The past", shell
    for action in list(context.actions):
        if action.title.endswith("…") and context.actions[action.id].isEnabled():
            context.actions[action.id].trigger()
            await until(lambda: QApplication.activeModalWidget() or context.tasks.idle)
            await asyncio.sleep(0)
            if not isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
                yield action.title, dialog or shell
            if dialog:
                dialog.close()
            await person.settle()


@pytest.mark.parametrize("choice", ["light", "dark"])
async def test_every_view_has_names_keys_and_contrast_and_fits_1280_by_720(window, shop, choice):
    faults, views = {}, []
    async with window() as person:
        person.context.theme.choose(choice)
        async for title, view in every_view(person, shop):
            views.append(title)
            view.activateWindow()
            await until(view.isActiveWindow)
            too_large = (
                ["the window outgrows the screen"] if view.width() > 1280 or view.height() > 720 else []
            )
            is_squeezed = (
                view is not person.shell
                and view.height() < view.layout().totalMinimumHeightForWidth(view.width())
            )
            for fault in (
                *too_large,
                *([f"{title} is squeezed"] if is_squeezed else []),
                *faults_of_contrast(view),
                *faults_of_use(view),
            ):
                faults.setdefault(fault, title)
    assert not faults, "\n".join(f"{title}: {fault}" for fault, title in faults.items())
    assert {"Elements", "Script", "Session Options…"} <= set(views)


@pytest.mark.parametrize("dark", [False, True])
def test_the_colours_that_panels_paint_with_meet_wcag_aa(dark):
    colours = {role: pair[dark] for role, pair in theme.COLOURS.items()}
    for ground in ("surface", "chrome", "hover", "selected", "warning_fill", "error_fill"):
        for ink in ("text", "muted", "accent", "good", "warning", "error", "keyword"):
            assert contrast(colours[ink], colours[ground]) >= 4.5, (ink, ground)
    assert contrast(colours["on_accent"], colours["accent"]) >= 4.5
    for box in (
        QColor(numbering.LINK_COLOUR),
        QColor(numbering.FIELD_COLOUR),
        QColor(numbering.BUTTON_COLOUR),
        theme.BOX_SELECTED,
        theme.BOX_PROPOSED,
    ):
        assert contrast(theme.BOX_TEXT, box) >= 4.5
