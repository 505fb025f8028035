"""A program's past page is rebuilt from its recording, with the site gone, and can be inspected."""

import json

from tests.capture.test_members import command_says
from tests.support.programs import PLAYWRIGHT
from webtools_gui.analysis.past_pages import past_page
from webtools_gui.browser.launch.factory import BrowserSessionFactory
from webtools_gui.exchange.opening import open_file
from webtools_gui.runs.site import StoredSite
from webtools_gui.runs.view import RunView
from webtools_gui.stores.sites import PageFiles

PASSWORD, TOKEN = "hunter2-Zq", "tk8Zq1Lw0Xv7Pn3Rt5Yb"
SVG = "<svg xmlns='http://www.w3.org/2000/svg'/>"
PAGE = f"""<link rel=stylesheet href=/style.css><input type=hidden name=csrf value={TOKEN}>
<label>Name <input id=name></label><input id=password type=password aria-label=Password>
<select aria-label=Tree><option>Oak<option>Elm</select><img src=/gone.png width=50 height=90 alt="">
<ul class=menu><li><button>Archive</button></ul><x-card></x-card>
<iframe srcdoc="<p>Framed</p><button>Inner</button>"></iframe>
<div id=pane><p style="height: 300px"></p><button>Low</button></div>
<img src=/nothing onerror="fetch('/echo?text=ran')"><script>
document.querySelector('x-card').attachShadow({{ mode: 'closed' }}).innerHTML = '<button>Shadowed</button>';
document.styleSheets[0].insertRule('#name {{ margin-left: 70px }}');
pane.scrollTop = 280;
new Image().src = '/unused.svg';
</script>"""


async def test_it_is_as_it_was_and_answers_a_locator(programs, site, cdp_url):
    for name in ("used", "unused"):
        site.route(f"/{name}.svg", lambda request: (200, {"Content-Type": "image/svg+xml"}, SVG))
    styles = "p { background: url(used.svg) } .menu { display: none } #pane { height: 60px; overflow: auto } body { margin: 30px }"
    site.route("/style.css", lambda request: (200, {"Content-Type": "text/css"}, styles))
    source = f"""\
        page.fill("#name", "Ada")
        page.select_option("select", "Elm")
        page.fill("#password", "{PASSWORD}")
        page.get_by_role("button", name="Archive").click(timeout=300)
    """
    ended = await programs.run(
        programs.python(PLAYWRIGHT, source), "--record", "run.webtools", URL=site.page(PAGE, "/past")
    )
    stored = await ended.stored_text()
    assert PASSWORD not in stored and TOKEN not in stored
    site.requests.clear()

    page = (await ended.view.step(5)).after
    recorded = await ended.view.snapshot(page)
    async with (
        BrowserSessionFactory(cdp_url=cdp_url).create() as browser,
        past_page(browser, ended.view, page) as session,
    ):
        again = session.snapshot
    assert [(each.describe(), each.box) for each in again.elements] == [
        (each.describe(), each.box) for each in recorded.elements
    ]
    assert {"Shadowed", "Inner", "Low"} <= {
        each.text for each in again.elements
    } and "Framed" in again.content

    said = json.loads(
        await command_says(
            programs, "show", "run.webtools", "--step", "5", "--locator", "text=Archive", "--json"
        )
    )
    [match] = said["matches"]
    assert match["hidden"] and "display" in match["why"] and "Archive" in match["locators"][0]
    with await open_file(programs.folder / "run.webtools") as file:
        saved = await RunView.open(file.reader, file.run_id)
        files = await PageFiles.of(file.reader, saved.run)
        assert [each.url for each in files.all] == [f"{site.url}/used.svg"]
        assert await files.body_of(files.all[0]) == SVG.encode() and await StoredSite.of(saved) is None
    assert site.requests == []


FAILING = """<style>.menu, #hover ul { display: none } #hover:hover ul { display: block }</style>
<button aria-controls=more>More</button><ul class=menu id=more><li><button>Archive</button></ul>
<details><summary>Advanced</summary><a href=/reset>Reset</a></details><dialog><button>Confirm</button></dialog>
<table><tr><td>Oak<td><button>Remove</button><tr><td>Elm<td><button>Remove</button></table>
<iframe title=Payment srcdoc="<button>Pay</button>"></iframe><p aria-hidden=true><button>Muted</button></p>
<div id=hover>Account<ul><li><button disabled>Leave</button></ul></div><x-card></x-card><script>
document.querySelector('x-card').attachShadow({ mode: 'closed' }).innerHTML = '<button>Shadowed</button>';
</script>"""


async def test_diagnosis_says_where_a_failed_locators_element_is(programs, site):
    source = """\
        page.hover("#hover")
        buttons = ("Archive", "Confirm", "Remove", "Pay", "Muted", "Shadowed", "Moor", "Leave")
        for role, name in [("link", "Reset"), *(("button", name) for name in buttons)]:
            try:
                page.get_by_role(role, name=name).click(timeout=2000 if name in ("Remove", "Leave") else 200)
            except Exception:
                pass
    """
    await programs.run(
        programs.python(PLAYWRIGHT, source), "--record", "run.webtools", URL=site.page(FAILING)
    )
    findings = json.loads(await command_says(programs, "show", "run.webtools", "--json"))["findings"]
    said = {each["message"].split('"')[3]: each for each in findings if "get_by_role" in each["message"]}
    for name, words in {
        "Reset": "there, but hidden inside a closed <details>.",
        "Archive": "there, but hidden inside a closed menu.",
        "Confirm": "there, but hidden inside a closed dialog.",
        "Pay": "there, but inside a frame.",
        "Muted": "there, but hidden from locators by role.",
        "Remove": "The page after the step has 2.",
    }.items():
        assert said[name]["message"].endswith(words)
    [archive], [leave] = said["Archive"]["details"], said["Leave"]["details"]
    assert "display: none" in archive["text"] and '"More" controls' in archive["text"]
    assert archive["locator"] == 'page.get_by_text("Archive", exact=True)'
    assert leave["text"].endswith("It is disabled.")  # The pointer held its menu open.
    assert "frame_locator" in said["Pay"]["details"][0]["locator"]
    oak, elm = said["Remove"]["details"]
    assert "Oak" in oak["locator"] and "Elm" in elm["locator"] and "Elm" in elm["text"]
    assert 'name="More"' in said["Moor"]["details"][0]["locator"]
    assert said["Shadowed"]["details"] == []  # No locator reaches into a closed root.
