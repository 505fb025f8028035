"""The images that a model was sent, as they were in the request."""

import base64
from collections.abc import Sequence

from PySide6.QtWidgets import QFrame

from webtools_gui.model.snapshot import Snapshot
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.selection import Selection
from webtools_gui.ui.page.boxes import Outline
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.widgets.basics import column, combo_box, flat_button, row
from webtools_gui.ui.widgets.lines import ElidedLabel


class SentImages(QFrame):
    """The images that a model was sent. It hides itself while there are none."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("tone", "surface")
        self._images: list[bytes] = []
        self._points: Sequence[Outline] = ()
        self.canvas = Canvas(Selection(self))
        self.canvas.setAccessibleName("Image as sent")
        self.canvas.setAccessibleDescription("")
        self.which = combo_box("Image")
        self._caption = ElidedLabel("muted")
        zoom = flat_button("Show the image at its actual size", "1:1", tip="Actual size", checkable=True)
        zoom.toggled.connect(lambda is_actual: self.canvas.set_zoom(1 if is_actual else None))
        heading = row(self._caption, self.which, zoom, grow=self._caption)
        heading.setContentsMargins(theme.GAP, 0, 0, 0)
        self.setLayout(column(heading, self.canvas, gap=0, grow=self.canvas))
        self.which.activated.connect(self._show_image)
        self.hide()

    def show_images(self, images: list[bytes], points: Sequence[Outline] = ()) -> None:
        """Show a request's images.

        The last is shown first, since an agent's earlier ones are of earlier pages.
        """
        self._images = images
        self.which.clear()
        self.which.addItems([f"{number} of {len(images)}" for number in range(1, len(images) + 1)])
        self.which.setCurrentIndex(len(images) - 1)
        self.which.setVisible(len(images) > 1)
        self.setVisible(bool(images))
        self._points = points
        if images:
            self._show_image(len(images) - 1)

    def _show_image(self, place: int) -> None:
        self.canvas.show_snapshot(Snapshot(screenshot=base64.b64encode(self._images[place]).decode()))
        self.canvas.show_outlines("reply", self._points if place == len(self._images) - 1 else ())
        size = self.canvas.image.size()
        has_picture = self.canvas.has_picture
        self._caption.show_message(
            f"As sent, {size.width()} by {size.height()}" if has_picture else "It cannot be read"
        )
