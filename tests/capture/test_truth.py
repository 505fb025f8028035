"""Watching changes nothing, and the record says what happened."""

import asyncio
import os

from tests.support.programs import PLAYWRIGHT
from webtools_gui.cli.common import opened_run
from webtools_gui.exchange.exporters import export
from webtools_gui.exchange.sequences import load_sequence, sequence_of

SAY = """<meta name=viewport content="width=device-width"><script>function say(text) {
const call = new XMLHttpRequest; call.open('GET', '/echo?text=' + encodeURIComponent(text), false); call.send() }</script>"""
EVERYTHING = f"""{SAY}
<div id=wall style="position:fixed;inset:0;background:#ddd;z-index:1">Consent <button onclick="say('agreed'); wall.remove()">Agree</button></div>
<button onclick="say('order ' + event.ctrlKey + innerWidth + navigator.language)" ontouchend="say('touch')">Order</button>
<input aria-label=Task onkeydown="if (event.key == 'Enter') {{ say('added ' + this.value); this.value = '' }}">
<button onclick="say('named ' + prompt('Name?', 'old'))">Rename</button>
<div style="width:300px;background:#ccc" onclick="say(event.offsetX < 100 ? 'start' : 'middle')">Track</div>
<input type=file multiple aria-label=Photos onchange="say([...this.files].map(file => file.name))">
<label><input type=checkbox onchange="say('ticked ' + this.checked)">Gift</label>
<select aria-label=Tree onchange="say(this.value)"><option>Oak<option>Elm</select><h1>All done</h1>"""
PROGRAM = """\
import os
from playwright.sync_api import expect, sync_playwright
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=os.environ["BROWSER"])
    context = browser.new_context(base_url=os.environ["URL"], viewport={"width": 400, "height": 700}, has_touch=True, locale="de-DE")
    context.tracing.start(snapshots=True)
    page = context.new_page()
    page.add_locator_handler(page.get_by_text("Consent"), lambda: page.get_by_role("button", name="Agree").click(), times=1)
    page.goto("/all")
    page.get_by_role("button", name="Order").tap()
    page.get_by_label("Task").press_sequentially("milk\\n")
    page.on("dialog", lambda dialog: dialog.accept("Larch"))
    page.get_by_text("Rename").click()
    page.set_viewport_size({"width": 900, "height": 700})
    page.keyboard.down("Control")
    page.get_by_role("button", name="Order").click()
    page.keyboard.up("Control")
    page.get_by_text("Track").click(position={"x": 20, "y": 5})
    page.get_by_label("Photos").set_input_files([os.path.abspath(name) for name in ("a.txt", "b.txt")])
    page.get_by_label("Gift").check()
    page.get_by_label("Tree").select_option(index=1)
    expect(page.locator("h1")).to_have_text("All done")
    context.tracing.stop(path="trace.zip")
"""
HEARD = ["agreed", "touch", "order false400de-DE", "added milk", "named Larch", "order true900de-DE", "start"]
HEARD += ["a.txt,b.txt", "ticked true", "Elm"]
KINDS = [
    "Navigate",
    "Click",
    "Click",
    "Type",
    "Click",
    "Fill",
    "Click",
    "Resize",
    "KeyDown",
    "Click",
    "KeyUp",
    "Click",
    "Upload",
    "Check",
    "Select",
    "Expect",
]


def heard(site):
    said = [each.query["text"] for each in site.received("/echo")]
    site.requests.clear()
    return said


async def kinds_in(view):
    return [step.decision.operation.type for step in await view.steps()]


async def test_all_input_is_kept_and_the_trace_and_the_export_agree(programs, site):
    for name in ("a.txt", "b.txt"):
        programs.write(name, name)
    ended = await programs.run(programs.python(PROGRAM), URL=site.page(EVERYTHING, "/all"))
    assert (ended.status, heard(site), await kinds_in(ended.view)) == (0, HEARD, KINDS)
    async with opened_run(str(programs.folder / "trace.zip"), None) as traced:
        assert (await kinds_in(traced), traced.run.viewport) == (KINDS, ended.view.run.viewport)

    script = export(await load_sequence(ended.view.reader, "run1"), "playwright-python")
    env = os.environ | {"WEBTOOLS_BROWSER": programs.env["BROWSER"]}
    running = await asyncio.create_subprocess_exec(
        *programs.python(script.text), cwd=programs.folder, env=env
    )
    assert (await running.wait(), heard(site)) == (0, HEARD)


async def test_tabs_and_their_own_headers_in_a_run_and_in_its_trace(programs, site):
    source = """\
        import os
        from playwright.sync_api import sync_playwright
        with sync_playwright() as playwright:
            context = playwright.chromium.launch(executable_path=os.environ["BROWSER"]).new_context()
            context.tracing.start(snapshots=True)
            (first := context.new_page()).goto(os.environ["URL"])
            first.set_extra_http_headers({"X-Mode": "beta"})
            context.set_extra_http_headers({"X-Shop": "north"})
            first.reload()
            (second := context.new_page()).goto(os.environ["URL"])
            first.reload()
            second.reload()
            second.close()
            first.reload()
            context.tracing.stop(path="trace.zip")
    """
    ended = await programs.run(programs.python(source), URL=site.page("<p>Here", "/tabs"))
    env = os.environ | {"WEBTOOLS_BROWSER": programs.env["BROWSER"]}
    async with opened_run(str(programs.folder / "trace.zip"), None) as traced:
        assert await kinds_in(traced) == await kinds_in(ended.view)
        for view in (ended.view, traced):
            script = export(sequence_of(view.run, await view.steps()), "playwright-python")
            running = await asyncio.create_subprocess_exec(
                *programs.python(script.text), cwd=programs.folder, env=env
            )
            assert await running.wait() == 0
    sent = [{"x-mode", "x-shop"} & set(map(str.lower, each.headers)) for each in site.received("/tabs")]
    assert [len(each) for each in sent] == [0, 2, 1, 2, 1, 2] * 3


async def test_what_cannot_be_repeated_is_a_step_and_a_read_is_none(programs):
    source = """\
        page.evaluate("() => document.title.toUpperCase()")
        page.evaluate("() => Intl.DateTimeFormat().resolvedOptions()")
        page.context.add_cookies([{"name": "seen", "value": "yes", "url": page.url}])
        page.route("**/ads", lambda route: route.abort())
        page.request.post(os.environ["URL"] + "echo?text=basket")
        page.evaluate("() => { document.querySelector('#name').value = 'newt' }")
    """
    steps = (await (await programs.run(programs.python(PLAYWRIGHT, source, "playwright.stop()"))).steps())[1:]
    assert [each.removeprefix("Unrepeatable: It ").split()[0] for each in steps] == [
        "added",
        "routed",
        "sent",
        "ran",
    ]


async def test_what_comes_late_stays_under_its_step(programs, site):
    site.route("/pay", lambda request: (401, {}, ""))
    page = """<button onclick="setTimeout(() => fetch('/pay').then(() => (console.error('refused'), said.append('Card declined'))), 2500)">Pay</button>
    <p id=said></p><button>Help</button>"""
    source = 'page.click("text=Pay"); page.wait_for_selector("text=Card declined"); page.click("text=Help"); browser.close()'
    view = (await programs.run(programs.python(PLAYWRIGHT, source), URL=site.page(page, "/late"))).view
    _, pay, help_ = await view.steps()
    activity = await view.activity(pay)
    assert ([each.status for each in activity.requests], activity.console[-1].text) == ([401], "refused")
    assert ("Card declined" in (await view.snapshot(pay.after)).content, help_.activity) == (True, None)


async def test_a_click_that_fails_while_another_page_works_is_stored_as_failed(programs, site):
    source = """\
        import asyncio, os
        from playwright.async_api import async_playwright

        async def main():
            async with async_playwright() as playwright:
                browser = await playwright.chromium.launch(executable_path=os.environ["BROWSER"])
                one, other = await browser.new_page(), await browser.new_page()
                await one.goto(os.environ["URL"])
                await other.goto(os.environ["URL"] + "?other")
                await asyncio.gather(one.click("#missing", timeout=3000), other.fill("#name", "Ada"), return_exceptions=True)

        asyncio.run(main())
    """
    steps = await (await programs.run(programs.python(source))).view.steps()
    outcomes = [(step.decision.operation.type, step.outcome.status) for step in steps]
    assert outcomes[2:] == [("Fill", "done"), ("SwitchTab", "done"), ("Click", "failed")]


async def test_a_store_that_fills_up_costs_neither_the_program_nor_the_recording(programs, site):
    source = """\
        page.fill("#name", "Ada")
        for folder in os.scandir("runs"):  # A file in the place of each folder that steps are written to.
            if os.path.isdir(steps := f"{folder.path}/steps"):
                os.rename(steps, f"{steps}-lost"); open(steps, "w").close()
        page.click("#send")
        browser.close()
    """
    flags = "--store", f"file://{programs.folder}/runs", "--record", "out.webtools"
    ended = await programs.run(programs.python(PLAYWRIGHT, source), *flags)
    assert (ended.status, len(site.received("/order")), "is not in the store" in ended.stderr) == (0, 1, True)
    async with opened_run(str(programs.folder / "out.webtools"), None) as view:
        assert await kinds_in(view) == ["Navigate", "Fill", "Click"]
        assert (await view.snapshot((await view.step(1)).after)).title == "Order"


async def test_a_password_whose_typing_failed_is_masked(programs):
    source = 'page.locator("#old-password").press_sequentially("zebra" + "77", timeout=300)'
    ended = await programs.run(programs.python(PLAYWRIGHT, source))
    assert ((await ended.view.step(2)).outcome.status, "zebra77" in await ended.stored_text()) == (
        "failed",
        False,
    )


async def test_a_store_that_cannot_be_opened_does_not_stop_the_program(programs):
    flags = (
        "--store",
        f"file://{programs.folder / programs.write('a-file', '')}/runs",
        "--record",
        "out.webtools",
    )
    ended = await programs.run(programs.python("print('ran')"), *flags)
    assert (ended.status, ended.stdout, "is not in the store" in ended.stderr) == (0, "ran\n", True)
    assert (programs.folder / "out.webtools").exists()


async def test_a_websocket_client_that_names_a_hostname_is_left_alone(programs, site):
    source = f"""\
        import http from 'node:http';
        const headers = {{ Connection: 'Upgrade', Upgrade: 'websocket' }};
        const options = {{ hostname: '127.0.0.1', port: {site.url.rpartition(":")[2]}, headers }};
        http.get(options, (reply) => console.log(reply.resume().statusCode));
    """
    assert (await programs.run(programs.node(source))).stdout == "200\n"


async def test_a_field_that_is_not_listed_yet_is_not_taken_for_the_pane_around_it(programs, site):
    page = """<div class=dropzone onclick="">Drop here <div style="opacity: 0"><input id=title></div></div>"""
    source = 'page.fill("#title", "Ferns"); browser.close()'
    view = (await programs.run(programs.python(PLAYWRIGHT, source), URL=site.page(page, "/fading"))).view
    step = await view.step(2)
    assert [each.tag for each in (await view.snapshot(step.before)).elements] == ["div"]
    assert step.decision.describe() == 'Fill "#title" with "Ferns"'
