"""Words in place: a banner for what happened, and a hint for what to do in an empty panel."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QStackedWidget, QToolButton, QWidget

from webtools_gui.model.text import shorten
from webtools_gui.ui.core import theme
from webtools_gui.ui.widgets.basics import STRETCH, column, flat_button, framed, label, row, set_tone, tooltip

_ICONS = {
    "error": ("error", "error"),
    "warning": ("warning", "warning"),
    "info": ("info", "accent"),
    "past": ("history", "warning"),
    "control": ("game", "error"),
}
_LONGEST = 500


def _picture(size: int) -> QToolButton:
    """Shows an icon. Unlike a label's pixmap, it follows the theme and the pixel ratio."""
    picture = QToolButton()
    picture.setProperty("tone", "picture")
    picture.setIconSize(picture.iconSize().scaled(size, size, Qt.AspectRatioMode.KeepAspectRatio))
    picture.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    picture.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    return picture


class Banner(QFrame):
    """A strip that is hidden until it has something to say."""

    def __init__(self, name: str, *controls: QWidget, closable: bool = True) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setAccessibleName(name)
        self._picture = _picture(16)
        self._words = label(wrap=True, selectable=True)
        self._closers = [flat_button("Dismiss", tip="Dismiss")] if closable else []
        for closer in self._closers:
            closer.clicked.connect(self.clear)
        layout = row(self._picture, self._words, *controls, *self._closers, grow=self._words)
        layout.setContentsMargins(theme.GAP, theme.TIGHT, theme.TIGHT, theme.TIGHT)
        self.setLayout(layout)
        self.hide()

    @property
    def text(self) -> str:
        return self._words.text()

    def show_message(self, text: str, tone: str = "error") -> None:
        """Show a message. `tone` is error, warning, info, past or control. No text hides the banner."""
        self._words.setText(shorten(text, _LONGEST))
        self._words.setToolTip(tooltip(text) if len(text) > _LONGEST else "")
        self._picture.setIcon(theme.icon(*_ICONS[tone]))
        for closer in self._closers:  # Not sooner: the first screen shows before the icons are loaded.
            closer.setIcon(theme.icon("close"))
        self.setAccessibleDescription(self.text)
        set_tone(self, tone)
        self.setVisible(bool(text))

    def clear(self) -> None:
        self.show_message("")


class EmptyState(QStackedWidget):
    """Shows `content`, or a hint while there is nothing in it."""

    def __init__(self, content: QWidget, icon: str, hint: str) -> None:
        super().__init__()
        picture = _picture(28)
        picture.setIcon(theme.icon(icon, "muted"))
        self._words = label(hint, "muted", wrap=True)
        self._words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        centred = column(STRETCH, row(STRETCH, picture, STRETCH), self._words, STRETCH, margin=theme.GAP)
        self.addWidget(framed(centred, "surface"))
        self.addWidget(content)

    @property
    def hint(self) -> str | None:
        return self._words.text() if self.currentIndex() == 0 else None

    def show_hint(self, hint: str | None) -> None:
        """Show a hint in place of the content. With None, show the content."""
        self._words.setText(hint or "")
        self.setCurrentIndex(0 if hint else 1)
