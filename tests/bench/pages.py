"""A snapshot and a click, beside Playwright's `aria_snapshot` and its bare click."""

import re
import statistics
import sys
import time
from pathlib import Path

import webtools_gui as w
from tests.support.site import Site
from webtools_gui.model.prompting.view import view_of

MANUAL = Path("/usr/share/doc/python3.11/html")
PAGES = {"form": None, "3,000 nodes": "tutorial/controlflow.html", "17,000 nodes": "library/stdtypes.html"}
FORM = "<form><input placeholder=Email><input type=password></form>"
COUNTER = (
    """<button style="position:fixed;top:0;z-index:9" onclick="this.nextSibling.append('!')">Count</button>"""
)
ROUNDS = 7
LOOK = w.BrowserOperation(type="Snapshot")


async def timed(call):
    began = time.perf_counter()
    result = await call
    return (time.perf_counter() - began) * 1000, result


def serve(site, source, round_):
    """Every round has other words in each block, so that opening the page finds nothing cached."""
    body = (MANUAL / source).read_text(encoding="utf-8") if source else FORM
    body = re.sub(r"(?=</(?:p|dt|td|pre|h\d)>)", f" {round_}", body)
    return site.page(f"{COUNTER}<i>Counted</i>{body}", f"/manual/{round_}")


async def ours(session, url):
    opened, page = await timed(session.start(url))
    looked, page = await timed(session.execute(LOOK))
    clicked, page = await timed(session.execute(w.BrowserOperation(type="Click", element_index=1)))
    assert "Counted!" in page.content
    return opened, looked, clicked, len(view_of(page, sys.maxsize).describe())


async def playwrights(page, url):
    async def then_look(action):
        await action
        return await page.aria_snapshot(mode="ai")

    button = page.locator("body > button")
    opened, _ = await timed(then_look(page.goto(url)))
    looked, text = await timed(page.aria_snapshot(mode="ai"))
    clicked, _ = await timed(then_look(button.click()))
    bare, _ = await timed(button.click())
    return opened, looked, clicked, len(text), bare


async def main():
    options = w.BrowserSessionOptions(max_operations=None, max_duration=None)
    print("Medians in ms, as WebTools / Playwright")
    print(f"{'page':<14}{'open':>14}{'look':>14}{'click, look':>14}{'characters':>20}{'bare click':>12}")
    with Site() as site:
        for file in (MANUAL / "_static").iterdir():
            site.file(f"/_static/{file.name}", file.read_bytes())
        async with w.BrowserSessionFactory(options).create() as browser:
            page = await browser.playwright_browser.new_page(viewport={"width": 1920, "height": 1080})
            async with w.BrowserSession(browser, options) as session:
                for name, source in PAGES.items():
                    urls = (serve(site, source, round_) for round_ in range(ROUNDS))
                    rows = [(*await ours(session, url), *await playwrights(page, url)) for url in urls]
                    medians = [round(statistics.median(column)) for column in zip(*rows, strict=True)]
                    pairs = [f"{medians[at]:,} / {medians[at + 4]:,}" for at in range(4)]
                    print(
                        f"{name:<14}{pairs[0]:>14}{pairs[1]:>14}{pairs[2]:>14}{pairs[3]:>20}{medians[8]:>12}"
                    )
