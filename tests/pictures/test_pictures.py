import base64
import io
import json

import pytest
from PIL import Image, ImageColor

import webtools_gui as w
from tests.support.screens import page_with_a_red_spot, red_spot_in
from webtools_gui.pictures.numbering import BUTTON_COLOUR
from webtools_gui.pictures.sent import images_in

DATA = base64.b64encode(b"\xff\xfe\xfd picture").decode()


@pytest.mark.parametrize("ratio", [1, 2, 3])
def test_the_picture_is_in_css_pixels_whatever_the_screens(ratio):
    picture = w.numbered_screenshot(page_with_a_red_spot(ratio))
    image = Image.open(io.BytesIO(picture))
    assert (image.size, red_spot_in(picture)) == ((800, 600), (600, 200))
    for on_box_or_tag in ((200, 100), (299, 130), (101, 86)):
        assert image.getpixel(on_box_or_tag) == pytest.approx(ImageColor.getrgb(BUTTON_COLOUR), abs=30)


def test_a_snapshot_with_no_screenshot_says_how_to_get_one():
    with pytest.raises(w.WebToolsError, match="include_screenshot"):
        w.numbered_screenshot(w.Snapshot())


@pytest.mark.parametrize(
    "part",
    [
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{DATA}"}},
        {"type": "input_image", "image_url": f"data:image/png;base64,{DATA}"},
        {"type": "tool_result", "content": [{"source": {"media_type": "image/png", "data": DATA}}]},
        {"inlineData": {"mimeType": "image/png", "data": DATA.replace("/", "_").rstrip("=")}},
        {"role": "user", "images": [DATA]},
    ],
)
def test_the_images_of_a_request_are_found_in_each_providers_spelling(part):
    linked = {"image_url": {"url": "http://shop.test/a.png"}}
    assert images_in(json.dumps({"messages": [linked, part, {"data": DATA}]})) == [base64.b64decode(DATA)]
