"""Colours, type, spacing and icons. Nothing else in the window names a colour or a font."""

from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from webtools_gui.files import resource

TIGHT, GAP, WIDE = 4, 8, 16
"""The scale of spacing, in pixels."""
SMALL, BODY = 11, 13
"""The scale of type, in pixels."""
ROW = 24
"""The height of a table's row."""

CHOICES = ("system", "light", "dark")
COLOURS = {
    # role: (light, dark)
    "surface": ("#ffffff", "#1c1f24"),
    "chrome": ("#f4f5f7", "#25292f"),
    "canvas": ("#e6e9ed", "#131518"),
    "hover": ("#e8ebf0", "#31363e"),
    "line": ("#d9dde3", "#383d45"),
    "outline": ("#b4bbc5", "#555c67"),
    "text": ("#1d2229", "#e3e6ea"),
    "muted": ("#57606c", "#a4acb8"),
    "disabled": ("#9aa2ad", "#69717c"),
    "accent": ("#1a5fd0", "#82b1ff"),
    "on_accent": ("#fdfeff", "#0e1a2e"),
    "selected": ("#dce8fc", "#263a59"),
    "good": ("#17703a", "#6fd08c"),
    "warning": ("#805200", "#f0c05a"),
    "warning_fill": ("#fff3d1", "#3d3217"),
    "error": ("#b7232c", "#ff9b94"),
    "error_fill": ("#fdebec", "#452426"),
    "keyword": ("#7d35c2", "#cfa6ff"),
}

# The boxes lie on the page's own picture, so they are the same in both themes.
BOX_SELECTED, BOX_PROPOSED, BOX_TEXT = QColor("#c8106e"), QColor("#b84a00"), QColor("#ffffff")
BOX_MATCHED = QColor("#00707a")

_colours = {role: QColor(light) for role, (light, _) in COLOURS.items()}
_TEXT_FONTS = ("Inter", "Noto Sans", "Liberation Sans")
_CODE_FONTS = ("Cascadia Mono", "Consolas", "Menlo", "DejaVu Sans Mono")
_Role = QPalette.ColorRole
_PALETTE = {
    "chrome": (_Role.Window, _Role.Button, _Role.AlternateBase, _Role.ToolTipBase),
    "surface": (_Role.Base,),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText, _Role.HighlightedText),
    "muted": (_Role.PlaceholderText,),
    "selected": (_Role.Highlight,),
    "accent": (_Role.Link, _Role.LinkVisited, _Role.Accent),
    "line": (_Role.Light, _Role.Midlight, _Role.Mid, _Role.Dark),
}


def colour(role: str) -> QColor:
    """A colour of `COLOURS`. It changes in place with the theme, so whatever holds it follows."""
    return _colours[role]


def icon(name: str, role: str = "text") -> QIcon:
    """A Codicon, such as `debug-pause`, drawn from its font at any pixel ratio."""
    import qtawesome  # With its fonts, it takes as long to load as Qt does.

    drawn: QIcon = qtawesome.icon(f"msc.{name}", color=colour(role), color_disabled=colour("disabled"))
    return drawn


def font(size: int = BODY, *, bold: bool = False, code: bool = False) -> QFont:
    kinds = QFontDatabase.SystemFont
    chosen = QFontDatabase.systemFont(kinds.FixedFont if code else kinds.GeneralFont)
    if code or chosen.family() == "Sans Serif":  # That name means that the desktop has chosen none.
        chosen.setFamily(_first_installed(_CODE_FONTS if code else _TEXT_FONTS) or chosen.family())
    chosen.setPixelSize(size - code)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen


@cache
def _first_installed(families: tuple[str, ...]) -> str | None:
    return next(filter(QFontDatabase.hasFamily, families), None)


class Theme(QObject):
    """Styles the application with the light or the dark colours."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self.choose("system")

    @property
    def is_dark(self) -> bool:
        system = QGuiApplication.styleHints().colorScheme()
        return self.choice == "dark" or (self.choice == "system" and system == Qt.ColorScheme.Dark)

    def choose(self, choice: str) -> None:
        self.choice = choice if choice in CHOICES else "system"
        self._apply()

    def _apply(self) -> None:
        values = {role: pair[self.is_dark] for role, pair in COLOURS.items()}
        for role, value in values.items():
            _colours[role].setRgba(QColor(value).rgba())
        folder = resource("style")
        sheet = Template((folder / "window.qss").read_text(encoding="utf-8"))
        text = sheet.substitute(values, folder=folder.as_posix())
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        if not app.styleSheet():
            app.setStyle("Fusion")
            app.setFont(font())
        if app.styleSheet() != text:
            app.setPalette(_palette())
            app.setStyleSheet(text)
            self.changed.emit()


def _palette() -> QPalette:
    palette = QPalette(colour("chrome"))
    for name, roles in _PALETTE.items():
        for role in roles:
            palette.setColor(role, colour(name))
    for role in _PALETTE["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, colour("disabled"))
    return palette
