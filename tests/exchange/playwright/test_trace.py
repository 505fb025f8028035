"""Traces that the real Playwright has just made: from the library and from Playwright Test, now and a
year ago.
"""

import asyncio
import io
import json
import os
import sys
import zipfile

import pytest

import webtools_gui as w
from tests.support import scripts
from tests.support.chromium import HEADLESS_SHELL
from tests.support.files import SAMPLES
from tests.support.programs import AGENTS, OTHER_PYTHON
from webtools_gui.exchange.exporting import export_file
from webtools_gui.exchange.opening import open_file
from webtools_gui.sequencer.replay import Replay

PASSWORD = "hunter2-Zq"
PAGE = """<h1>Order</h1><p hidden>Unseen</p><label>Full name <input></label>
<input type=password id=p aria-label=Password>
<button onclick="console.log('sent'); fetch('/order', {method: 'POST', body: p.value});
said.append('Thanks')">Place order</button>
<p id=said></p><iframe srcdoc="<button>Framed</button>"></iframe>"""
LIBRARY = f"""import os
from playwright.sync_api import Error, sync_playwright
with sync_playwright() as playwright:
    context = playwright.chromium.launch(executable_path=os.environ["BROWSER"]).new_context()
    context.tracing.start(screenshots=True, snapshots=True, sources=True)
    page = context.new_page()
    page.goto(os.environ["URL"])
    page.get_by_label("name").fill("Ada")
    page.fill("#p", "{PASSWORD}")
    page.get_by_role("button", name="Place").click()
    try:
        page.get_by_role("button", name="Place it").click(timeout=500)
    except Error:
        context.tracing.stop(path="trace.zip")
"""
SPEC = f"""const {{ test }} = require('@playwright/test');
test.use({{ trace: 'on', launchOptions: {{ executablePath: process.env.BROWSER }} }});
test('orders', async ({{ page }}) => {{
    await page.goto(process.env.URL);
    await page.getByLabel('name').fill('Ada');
    await page.fill('#p', '{PASSWORD}');
    await page.getByRole('button', {{ name: 'Place' }}).click();
    console.log('printed');
    await page.getByRole('button', {{ name: 'Place it' }}).click({{ timeout: 500 }});
}});
"""
MAKERS = {
    "library": sys.executable,
    "earlier library": OTHER_PYTHON,
    "test": AGENTS.parent / "typescript" / "node_modules",
    "earlier test": AGENTS / "earlier" / "node_modules",
}


async def make_trace(maker, folder, url):
    if "library" in maker:
        (folder / "make.py").write_text(LIBRARY)
        command = [MAKERS[maker], "make.py"]
    else:
        (folder / "order.spec.js").write_text(SPEC)
        (folder / "node_modules").symlink_to(MAKERS[maker])
        command = [MAKERS[maker] / ".bin" / "playwright", "test", "--reporter=dot"]
    env = os.environ | {"URL": url, "BROWSER": HEADLESS_SHELL or "/usr/bin/chromium"}
    await (await asyncio.create_subprocess_exec(*command, cwd=folder, env=env)).wait()
    return next(
        path for pattern in ("trace.zip", "test-results/*/trace.zip") for path in folder.glob(pattern)
    )


@pytest.mark.parametrize("maker", MAKERS)
async def test_a_trace_opens_as_a_run_and_replays(maker, tmp_path, site, bench):
    site.route("/order", lambda request: (200, {}, ""))
    with await open_file(await make_trace(maker, tmp_path, site.page(PAGE))) as opened:
        view, sequence = await w.RunView.open(opened.reader, opened.run_id), await opened.sequence()
    steps = await view.steps()
    assert [step.decision.describe() for step in steps] == [
        f"Navigate {site.url}/",
        'Fill "Full name" with "Ada"',
        'Fill "Password" with "{{secret:PASSWORD}}"',
        'Click "Place order"',
        'Click "Place it"',
    ]
    after, activity = await view.snapshot(steps[3].after), await view.activity(steps[3])
    assert after.content.startswith("# Order") and "Thanks" in after.content and "Unseen" not in after.content
    assert [each.text for each in after.elements] == ["Full name", "Password", "Place order", "Framed"]
    assert (after.elements[0].value, bool(after.screenshot)) == ("Ada", True)
    assert ([each.text for each in activity.console], activity.requests[0].method) == (["sent"], "POST")
    call = await view.program_call(steps[3])
    assert "Place" in call.locator and "Place" in call.code[call.line - call.first_line]
    assert ("printed" in call.output, bool(view.run.error)) == ("test" in maker,) * 2
    assert "waiting for" in (await view.program_call(steps[4])).error.partition("Call log:")[2]
    (finding,) = await w.diagnose(view)
    assert finding.message.endswith('matched nothing. The nearest element is [3] button: "Place order".')
    assert not any(PASSWORD.encode() in blob for blob in opened.reader.blobs.values())

    replay = Replay(bench, sequence)
    await replay.start()
    await replay.run()
    assert (replay.succeeded, site.received("/order")[1].body) == (True, PASSWORD.encode())


CHECKOUT = """<input id=a type=password><input id=b autocomplete=cc-number><label>CVC <input id=c></label>
<input id=d>"""
PAYING = """import os
from playwright.sync_api import Error, sync_playwright
API_KEY = "only-in-the-source-1"
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=os.environ["BROWSER"])
    for snapshots in (True, False):
        context = browser.new_context()
        context.tracing.start(screenshots=True, snapshots=snapshots, sources=True)
        page = context.new_page()
        page.goto(os.environ["URL"] + "?code=DE&token=tk-7Hq2" + "-ppww")
        page.fill("#a", "sword" + "fish")
        page.fill("#b", "4000 0000 " + "0000 0001")
        page.get_by_label("CVC").fill("737")
        page.fill("#d", "sku-20x")
        try:
            page.fill("#gone", "lost-" + "3Edc", timeout=300)
        except Error:
            context.tracing.stop(path=f"{snapshots}.zip")
"""


async def test_a_traces_secrets_are_masked_with_snapshots_and_without(tmp_path, site):
    env = os.environ | {"URL": site.page(CHECKOUT), "BROWSER": HEADLESS_SHELL or "/usr/bin/chromium"}
    (tmp_path / "make.py").write_text(PAYING)
    await (await asyncio.create_subprocess_exec(sys.executable, "make.py", cwd=tmp_path, env=env)).wait()
    hidden = ("swordfish", "0000 0000 0001", '"737', "tk-7Hq2-ppww", "lost-3Edc", "only-in-the-source")
    for path in (tmp_path / "True.zip", tmp_path / "False.zip"):
        with await open_file(path) as opened:
            steps = await opened.reader.load_steps(opened.run_id)
            blobs = b"".join(blob for blob in opened.reader.blobs.values() if blob.startswith(b"{"))
        exports = [(await export_file(path, name)).text for name in ("html", "playwright-python")]
        for text in (repr(steps) + blobs.decode(), *exports):
            assert [each for each in hidden if each in text] == []
            assert "code=DE" in text and "sku-20x" in text
        assert not any(step.after and step.after.screenshot for step in steps[3:])


def events(*more, version=8):
    goto = {
        "type": "before",
        "callId": "c",
        "startTime": 1,
        "method": "goto",
        "params": {"url": "http://localhost/"},
    }
    return "\n".join(map(json.dumps, [{"type": "context-options", "version": version}, goto, *more]))


def page(html):
    frame = {
        "callId": "c",
        "phase": "after",
        "pageId": "p",
        "frameId": "f",
        "frameUrl": "",
        "isMainFrame": True,
    }
    return {
        "type": "frame-snapshot",
        "snapshot": frame | {"html": html, "viewport": {"width": 1, "height": 1}},
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (events(version=99), "version 99"),
        (events() + '\n{"type": "aft', "line 3 of trace.trace is not JSON"),
        (events({"type": "console"}), "damaged"),
        (events(page([[5, 0]])), "refers to one that is not before it"),
        (events(page(["P"]), *[page(["P", {}, [[1, 0]], [[1, 0]]])] * 60), "too large"),
        ('{"type": "context-options", "version": 8}', "no action"),
    ],
    ids=range(6),
)
async def test_a_bad_trace_is_refused_with_its_cause(tmp_path, text, words):
    with zipfile.ZipFile(tmp_path / "trace.zip", "w") as file:
        file.writestr("trace.trace", text)
    with pytest.raises(w.FileFormatError, match=words):
        await open_file(tmp_path / "trace.zip")


@pytest.mark.browser
@pytest.mark.parametrize("version", [4, 5])
async def test_an_old_trace_opens(version):
    """Playwright Test 1.35 and 1.39 made these."""
    with await open_file(SAMPLES / f"trace-{version}.zip") as opened:
        view = await w.RunView.open(opened.reader, opened.run_id)
    *_, fill, save, delete = await view.steps()
    assert [step.decision.describe() for step in (fill, save)] == ['Fill "Pet" with "newt"', 'Click "Save"']
    assert "Saved" in (await view.snapshot(save.after)).content
    assert "saved newt" in [entry.text for entry in (await view.activity(save)).console]
    assert "getByText('Save')" in (call := await view.program_call(save)).code[call.line - call.first_line]
    assert "not enabled" in delete.outcome.error
    assert 0 < (delete.started_at - view.run.created_at).total_seconds() < 5


def zipped(entries):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as file:
        for name, content in entries.items():
            file.writestr(name, content)
    return packed.getvalue()


async def test_a_trace_is_found_in_a_folder_and_in_an_artifact(tmp_path):
    trace, path = (SAMPLES / "trace.zip").read_bytes(), tmp_path / "artifact.zip"
    with zipfile.ZipFile(SAMPLES / "trace.zip") as file:
        in_folder = {f"trace/{name}": file.read(name) for name in file.namelist()}
    with await open_file(SAMPLES / "trace.zip") as opened:
        expected = await opened.sequence()
    for entries in (
        in_folder | {"__MACOSX/trace/._trace.trace": "x"},
        {"results/a/trace.zip": trace, "results/a/download.zip": zipped({"a.txt": "a"}), "log.txt": "b"},
        {"report.zip": zipped({"data/1f.zip": trace})},
    ):
        path.write_bytes(zipped(entries))
        with await open_file(path) as opened:
            assert (await opened.sequence()) == expected
    path.write_bytes(zipped({"a/trace.zip": trace, "b/trace.zip": trace}))
    with pytest.raises(w.FileFormatError, match=r"2 traces: a/trace\.zip, b/trace\.zip\. Unzip it"):
        await open_file(path)


async def test_a_test_that_failed_before_its_first_action_opens_with_its_error(tmp_path):
    (tmp_path / "early.spec.js").write_text(
        "const { test } = require('@playwright/test'); test.use({ trace: 'on' });"
        "test('pays', () => { throw new Error('No key\\nSet one first') });"
    )
    (tmp_path / "node_modules").symlink_to(MAKERS["test"])
    command = [MAKERS["test"] / ".bin" / "playwright", "test", "--reporter=dot"]
    await (await asyncio.create_subprocess_exec(*command, cwd=tmp_path)).wait()
    [path] = tmp_path.glob("test-results/*/trace.zip")
    with await open_file(path) as opened:
        run = await opened.reader.load_run(opened.run_id)
    assert (run.steps, run.error) == (0, "Error: No key\nSet one first")
    shown = await asyncio.to_thread(
        scripts.run, [sys.executable, "-m", "webtools_gui.cli", "show", path], tmp_path
    )
    assert "No key" in shown.stdout and "Warning: The trace holds no action" in shown.stdout
    assert "nothing wrong" not in shown.stdout
    with pytest.raises(w.RunError, match="no step that an export can repeat"):
        await export_file(path, "pytest")
