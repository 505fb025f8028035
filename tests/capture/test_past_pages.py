"""A program's past page is rebuilt from its recording, with the site gone, and can be inspected."""

import json

from tests.capture.test_members import command_says
from tests.support.programs import PLAYWRIGHT
from webtools_gui.analysis.past_pages import past_page
from webtools_gui.browser.launch.factory import BrowserSessionFactory

PASSWORD, TOKEN = "hunter2-Zq", "tk8Zq1Lw0Xv7Pn3Rt5Yb"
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
</script>"""


async def test_it_is_as_it_was_and_answers_a_locator(programs, site, cdp_url):
    styles = ".menu { display: none } #pane { height: 60px; overflow: auto } body { margin: 30px }"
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
    assert site.requests == []
