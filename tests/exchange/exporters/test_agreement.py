"""A step passes in a replay if, and only if, it passes in every exported script."""

import json

import pytest

import webtools_gui as w
from tests.support import scripts
from tests.support.files import sequence, target
from webtools_gui.exchange.exporters import export
from webtools_gui.exchange.importers.browser_use import read_browser_use_history
from webtools_gui.exchange.importers.chrome_recorder import read_chrome_recording
from webtools_gui.exchange.sequences import entry_of
from webtools_gui.sequencer.replay import Replay

PAGE = """<p>Order placed at the Café</p><button style="text-transform: uppercase">Pay now</button>
<input aria-label=Name value=Ada><input type=checkbox aria-label=Gift checked>
<a href=/birch target=_blank>Birch</a> <a href=/bark target=_blank>Bark</a>
<main onclick="told.append(`[${event.target.id} ${event.target.id === 'pad' ? event.offsetX : 'hit'}]`)">
<section><button id=one>Go</button></section><section><button id=two>Go</button></section>
<button id=keep>Keep</button><button id=drop>Drop</button><canvas id=pad></canvas></main><p id=told>"""
NAME, GIFT = target("Name", "textbox"), target("Gift", "checkbox", Type="checkbox")
OPEN_TABS = [
    step
    for name in ("Birch", "Bark")
    for step in (
        {"Type": "Click", "Target": target(name, "link", Tag="a"), "Effects": ["OpenedTab"]},
        {"Type": "Expect", "Value": f"About {name}"},
        {"Type": "SwitchTab", "Value": "1"},
    )
]


def expect(check, value, **more):
    return {"Type": "Expect", "Check": check, "Value": value, **more}


def switch(words):
    return {"Type": "SwitchTab", "Value": words}


def chrome_click(*selectors):
    step = {"type": "click", "selectors": list(selectors), "offsetX": 30, "offsetY": 9}
    return entry_of(read_chrome_recording({"steps": [step]})[0].steps[0])


def older_click(xpath):
    state = {"interacted_element": [{"tag_name": "button", "xpath": xpath}]}
    item = {"model_output": {"action": [{"click_element": {"index": 0}}]}, "state": state}
    return entry_of(read_browser_use_history({"history": [item]}, "old")[1].steps[0])


# Each row is its steps and, if the last must fail, what the failure says. Those that pass share rows, since
# each row starts a browser for each format.
TABLE = {
    "text in any case": (
        [
            expect("Text", "ORDER  placed at the CAFÉ"),
            expect("Text", "pay Now", Target=target("Pay now")),
            expect("Url", "/Shop"),
        ],
        None,
    ),
    "values and tabs": (
        [
            expect("Value", "Ada", Target=NAME),
            expect("Value", "Yes", Target=GIFT),
            *OPEN_TABS,
            switch(" birch BARK "),
            expect("Url", "/bark"),
            switch("02"),
            expect("Url", "/birch"),
        ],
        None,
    ),
    "other tools' selectors": (
        [
            chrome_click("aria/Keep", "#drop", 'xpath///*[@id="keep"]'),
            chrome_click("aria/Go", "#drop", 'xpath///*[@id="two"]'),
            chrome_click("#pad", "xpath///canvas"),
            older_click("html/body/main/section/button"),
            expect("Text", "[keep hit][two hit][pad 30][one hit]"),
        ],
        None,
    ),
    "a URL in another case": ([expect("Url", "/sHOP", TimeoutMs=300)], "/sHOP"),
    "a value in another case": ([expect("Value", "aDA", Target=NAME, TimeoutMs=300)], "aDA"),
    "words of two tabs": ([*OPEN_TABS, switch("birch")], "Several tabs match"),
}
each_row = pytest.mark.parametrize(("steps", "failure"), TABLE.values(), ids=TABLE)


@pytest.fixture
def steps_on_page(site, steps):
    site.page("About Birch", "/birch", title="Birch")
    site.page("About Bark", "/bark", title="Birch bark")
    return sequence({"Type": "Navigate", "Value": site.page(PAGE, "/Shop")}, *steps)


@each_row
async def test_a_replay(steps_on_page, failure, options, cdp_url):
    async with w.Workbench(options, store="memory:", cdp_url=cdp_url) as bench:
        replay = Replay(bench, steps_on_page)
        await replay.start()
        await replay.run()
    errors = {position: step.outcome.error for position, step in replay.failures.items()}
    assert list(errors) == [len(steps_on_page.steps) - 1] * bool(failure), errors
    assert all(failure in error for error in errors.values())


@each_row
@pytest.mark.parametrize("name", scripts.RUNNABLE_FORMATS)
def test_a_script(steps_on_page, failure, name, tmp_path):
    assert_ends_with(failure, scripts.run_script(steps_on_page, name, tmp_path))


@pytest.mark.parametrize(("steps", "failure"), [TABLE["text in any case"], TABLE["a URL in another case"]])
async def test_a_csharp_program_where_it_has_the_operations(steps_on_page, failure, session, tmp_path):
    assert not export(steps_on_page, "webtools-csharp").problems
    page = await session.start(steps_on_page.steps[0].operation.value)
    (tmp_path / "page.json").write_text(json.dumps({"Url": page.url, "Content": page.content}))
    assert_ends_with(failure, scripts.run(scripts.compile_csharp(steps_on_page, tmp_path), tmp_path))


def assert_ends_with(failure, result):
    printed = result.stdout + result.stderr
    assert bool(result.returncode) == bool(failure), printed
    assert (failure or "") in printed
