"""A screenshot as a model gets it: measured in CSS pixels, with a numbered box on each element."""

import base64
import io
from typing import TYPE_CHECKING

from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.snapshot import Box, Snapshot
from webtools_gui.pictures import numbering

if TYPE_CHECKING:
    from PIL.Image import Image

_FONT_SIZE = 14
_QUALITY = 85


def numbered_screenshot(snapshot: Snapshot, *, scale: float = 1) -> bytes:
    """The screenshot as a JPEG with each element's box and index, and `scale` pixels to a CSS pixel."""
    from PIL import Image  # It would slow down the import of the API.

    if snapshot.screenshot is None:
        raise WebToolsError("The snapshot has no screenshot. Set include_screenshot in the session's options")
    taken = base64.b64decode(snapshot.screenshot)
    if not all(snapshot.viewport):
        return taken  # Another tool's, whose elements are not known.
    width, height = (max(round(side * scale), 1) for side in snapshot.viewport)
    # A screen with two pixels to a CSS pixel gives a picture of twice the size.
    image = Image.open(io.BytesIO(taken)).convert("RGB").resize((width, height), Image.Resampling.LANCZOS)
    _draw_boxes(image, snapshot, scale)
    image.save(jpeg := io.BytesIO(), "JPEG", quality=_QUALITY, subsampling=0)
    return jpeg.getvalue()


def _draw_boxes(image: "Image", snapshot: Snapshot, scale: float) -> None:
    from PIL import ImageDraw, ImageFont

    pen, font = ImageDraw.Draw(image), ImageFont.load_default(_FONT_SIZE)
    boxes = {index: numbering.scaled(box, scale) for index, box in numbering.visible_boxes(snapshot).items()}
    colours = {element.index: numbering.colour_of(element) for element in snapshot.elements}
    for index, box in boxes.items():
        pen.rectangle(_edges(box), outline=colours[index], width=2)
    places = numbering.place_numbers(
        boxes, Box(0, 0, *image.size), lambda index: (round(font.getlength(str(index))) + 6, _FONT_SIZE + 2)
    )
    for index, place in places.items():
        pen.rectangle(_edges(place), fill=colours[index])
        middle = place.x + place.width / 2, place.y + place.height / 2
        pen.text(middle, str(index), "white", font, "mm", stroke_width=0.3)


def _edges(box: Box) -> tuple[int, int, int, int]:
    return box.x, box.y, box.x + box.width - 1, box.y + box.height - 1
