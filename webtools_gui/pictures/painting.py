"""Painting over secrets in a picture that another program took."""

import io
from collections.abc import Collection

from webtools_gui.model.snapshot import Box

Size = tuple[int, int]

_MARGIN = 2
_SAME_SHAPE = 0.03
_BLANK = "#808080"


def shows_viewport(picture: bytes, viewport: Size) -> bool:
    """Whether it has the viewport's shape, at any scale."""
    from PIL import Image  # It would slow down the import of the API.

    width, height = Image.open(io.BytesIO(picture)).size
    return all(viewport) and abs(width * viewport[1] / (height * viewport[0]) - 1) <= _SAME_SHAPE


def painted_over(picture: bytes, boxes: Collection[Box], viewport: Size) -> bytes:
    """In its own format, with black on the boxes, which are in CSS pixels."""
    from PIL import Image, ImageDraw

    opened = Image.open(io.BytesIO(picture))
    image = opened.convert("RGB")
    pen, across, down = ImageDraw.Draw(image), image.width / viewport[0], image.height / viewport[1]
    for x, y, width, height in boxes:
        corner = (x - _MARGIN) * across, (y - _MARGIN) * down
        pen.rectangle((*corner, (x + width + _MARGIN) * across, (y + height + _MARGIN) * down), "black")
    image.save(saved := io.BytesIO(), opened.format)
    return saved.getvalue()


def blanked(picture: bytes) -> bytes:
    """A grey picture of the same size and format."""
    from PIL import Image

    opened = Image.open(io.BytesIO(picture))
    Image.new("RGB", opened.size, _BLANK).save(saved := io.BytesIO(), opened.format)
    return saved.getvalue()
