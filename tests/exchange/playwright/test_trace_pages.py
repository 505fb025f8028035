"""A trace's pages are rebuilt in our browser, and read as the live ones are."""

import asyncio
import io
import os
import sys

from PIL import Image

import webtools_gui as w
from tests.support.chromium import HEADLESS_SHELL
from tests.support.files import SAMPLES
from webtools_gui.analysis.diagnosis.past_page_checks import with_past_pages
from webtools_gui.analysis.past_pages import past_page
from webtools_gui.exchange.opening import open_file
from webtools_gui.exchange.recording_file import save_recording
from webtools_gui.runs.site import StoredSite
from webtools_gui.stores.sites import PageFiles

TOKEN, KEY = "tk8Zq1Lw0Xv7Pn3Rt5Yb", "shown-but-never-typed"
STYLES = "@import 'more.css'; .menu, #account ul { display: none } #account:hover ul { display: block }"
PAGE = f"""<link rel=stylesheet href=/style.css><link rel=stylesheet href=/changed.css>
<link rel=icon href=/icon>
<input type=hidden name=csrf value={TOKEN}><label>API key <input value={KEY}></label><input type=submit>
<form><input name=append aria-label=Name><input type=password aria-label=Word></form>
<label><input type=checkbox> Gift</label>
<select aria-label=Tree><option>Oak<option>Elm</select><img src=/moved.png alt=""><a href=/cart>Cart</a>
<ul class=menu><li><button>Archive</button></ul><x-card></x-card><button id=gone>Gone</button>
<svg width=80 height=30><a href=/map><text y=20>Map</text></a></svg>
<iframe srcdoc="<p>Framed</p><button>Inner</button>"></iframe>
<div id=pane><p style="height: 300px"></p><button>Low</button></div>
<div id=account>Account<ul><li><button>Leave</button></ul></div><script>onload = () => {{
const root = document.querySelector('x-card').attachShadow({{ mode: 'open' }}), sheet = new CSSStyleSheet();
root.innerHTML = '<button>Shadowed</button><a href=/>Unseen</a>';
sheet.replaceSync('a {{ display: none }}');
root.adoptedStyleSheets = [sheet];
gone.after(Object.assign(document.createElement('span'), {{ id: 'twin' }}));
twin.attachShadow({{ mode: 'open' }}).adoptedStyleSheets = [sheet];
document.styleSheets[1].insertRule('#gone {{ display: none }}');
pane.scrollTop = 280;
}}</script>"""
PROGRAM = """import os
from playwright.sync_api import Error, sync_playwright
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=os.environ["BROWSER"])
    context = browser.new_context(viewport={"width": 1000, "height": 700})
    context.tracing.start(snapshots=True)
    page = context.new_page()
    page.goto(os.environ["URL"])
    page.get_by_label("Name").fill("Ada")
    page.keyboard.press("Tab")
    page.keyboard.type("oaks")
    page.get_by_label("Gift").check()
    page.select_option("select", "Elm")
    page.hover("#account")
    page.click("text=Leave")
    try:
        page.get_by_role("button", name="Archive").click(timeout=200)
    except Error:
        context.tracing.stop(path="trace.zip")
"""


def serve(site, path, kind, body):
    site.route(path, lambda request: (200, {"Content-Type": kind}, body))


async def test_a_page_reads_as_the_live_one_and_can_be_inspected(tmp_path, site, session, browser):
    Image.new("RGB", (70, 40)).save(picture := io.BytesIO(), "PNG")
    serve(site, "/style.css", "text/css", STYLES)
    serve(site, "/more.css", "text/css", "#pane { height: 60px; overflow: auto }")
    serve(site, "/changed.css", "text/css", "body { margin: 30px }")
    serve(site, "/oak.png", "image/png", picture.getvalue())
    site.route("/moved.png", lambda request: (302, {"Location": "/oak.png"}, ""))
    live = await session.start(url := site.page(PAGE))
    (tmp_path / "make.py").write_text(PROGRAM)
    env = os.environ | {"URL": url, "BROWSER": HEADLESS_SHELL or "/usr/bin/chromium"}
    await (await asyncio.create_subprocess_exec(sys.executable, "make.py", cwd=tmp_path, env=env)).wait()
    site.requests.clear()

    with await open_file(tmp_path / "trace.zip") as opened:
        await save_recording(opened.reader, opened.run_id, tmp_path / "run.webtools")
    stored = b"".join(opened.reader.blobs.values())
    assert TOKEN.encode() not in stored and KEY.encode() not in stored
    with await open_file(tmp_path / "run.webtools") as opened:
        view = await w.RunView.open(opened.reader, opened.run_id)
        steps = await view.steps()
        first = await view.snapshot(steps[0].after)
        assert (first.content, first.elements) == (live.content, live.elements)
        assert steps[2].decision.operation.target is None
        assert '"Word" with "{{secret:PASSWORD}}"' in steps[3].decision.describe()
        leaving = await view.snapshot(steps[7].before)
        assert leaving.element(steps[7].decision.operation.element_index).text == "Leave"
        async with past_page(browser, view, steps[7].before) as past:
            said = "\n".join(each.describe() for each in past.snapshot.elements)
        assert all(each in said for each in ('value="Ada"', '"Gift" checked', 'value="Elm"', "Leave"))
        files = await PageFiles.of(view.reader, view.run)
        assert await files.file_at(f"{site.url}/moved.png") == ("image/png", picture.getvalue())
        assert await StoredSite.of(view) is None
        *_, finding = await with_past_pages(view, await w.diagnose(view))
    assert finding.message.endswith("The element is there, but hidden inside a closed menu.")
    assert site.requests == []


async def test_with_no_browser_it_opens_without_its_pages_and_says_so():
    with await open_file(SAMPLES / "trace.zip") as opened:
        view = await w.RunView.open(opened.reader, opened.run_id)
    assert "could not be read" in view.run.warnings[0] and "WEBTOOLS_BROWSER" in view.run.warnings[0]
    last = (steps := await view.steps())[-1].after
    assert last.url.startswith("http") and last.screenshot and not last.dom
    assert "{{secret:PASSWORD}}" in steps[2].decision.describe()
