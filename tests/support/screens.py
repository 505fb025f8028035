"""A screenshot with a known spot in it."""

import base64
import io

from PIL import Image, ImageDraw

import webtools_gui as w


def page_with_a_red_spot(ratio=1):
    """800 by 600 CSS pixels, with the spot at (600, 200) and one button."""
    image = Image.new("RGB", (800 * ratio, 600 * ratio), "white")
    ImageDraw.Draw(image).rectangle([580 * ratio, 180 * ratio, 620 * ratio - 1, 220 * ratio - 1], "red")
    image.save(png := io.BytesIO(), "PNG")
    button = w.Element(index=1, tag="button", text="Buy", box=(100, 100, 200, 60))
    return w.Snapshot(
        elements=(button,), viewport=(800, 600), screenshot=base64.b64encode(png.getvalue()).decode()
    )


def red_spot_in(picture):
    red, green, _ = Image.open(io.BytesIO(picture)).convert("RGB").split()
    mask = Image.composite(red, Image.new("L", red.size), green.point(lambda value: 255 * (value < 128)))
    left, top, right, bottom = mask.point(lambda value: value > 220).getbbox()
    return round((left + right) / 2), round((top + bottom) / 2)
