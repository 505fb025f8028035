"""A panel, with places that it offers to other features."""

from PySide6.QtWidgets import QWidget

from webtools_gui.ui.widgets.basics import column


class Panel(QWidget):
    def arrange(self, controls: QWidget, *parts: QWidget) -> None:
        """Stack the parts under the controls. The last takes the room that is left."""
        self._column = column(controls, *parts, gap=0, grow=parts[-1])
        self.setLayout(self._column)

    def add_under_controls(self, strip: QWidget) -> None:
        self._column.insertWidget(1, strip)

    def add_at_foot(self, strip: QWidget) -> None:
        self._column.addWidget(strip)
