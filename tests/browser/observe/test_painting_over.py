"""A secret that the page shows is in no screenshot."""

import base64

import pytest
from PySide6.QtGui import QImage

import webtools_gui as w

ECHOES = {
    "text": "<div style='color: red'>tulip-9-anvil</div>",
    "split": "<div style='color: red'>tul<b>ip-9</b>-anvil</div>",
    "field": "<input style='color: red; font: inherit' value=tulip-9-anvil>",
    "placeholder": "<style>::placeholder { color: red }</style>"
    "<input style='font: inherit' placeholder=tulip-9-anvil>",
    "shadow root": "<p style='color: red'><x-a><template shadowrootmode=open>tulip-9-anvil</template></x-a>",
    "frame": "<iframe width=500 srcdoc='<h1 style=color:red>tulip-9-anvil</h1>'></iframe>",
}


def shows_red(page):
    picture = QImage.fromData(base64.b64decode(page.screenshot))
    colours = (picture.pixelColor(x, y) for x in range(0, 600, 2) for y in range(0, 200, 2))
    return any(colour.red() > 200 and colour.green() < 80 for colour in colours)


@pytest.mark.parametrize("kind", ECHOES)
async def test_an_echoed_secret_is_painted_over(site, browser, kind):
    url = site.page(f"<body style='font: bold 40px sans-serif'>{ECHOES[kind]}")
    for secret, is_seen in (("another-secret", True), ("tulip-9-anvil", False)):
        options = w.BrowserSessionOptions(include_screenshot=True, secrets={"PASSWORD": secret})
        async with w.BrowserSession(browser, options) as session:
            assert shows_red(await session.start(url)) == is_seen
