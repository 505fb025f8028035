"""A step passes in a replay if, and only if, it passes in every exported script."""

import json
import re
import textwrap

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
FIELDS = """<textarea id=note> two\n  lines </textarea><input id=fixed value=Ada oninput="value = 'Ada'">
<input id=short maxlength=2><input id=phone oninput="value = value.replace(/^(...)(\\d)/, '$1-$2')">
<input id=price oninput="value = (value.replace(/\\D/g, '') / 100).toFixed(2)">
<input id=count value=3 oninput="value ||= 1"><input id=street oninput="value = value.toUpperCase()">
<input id=day type=date oninput="value = '2027-01-01'">
<div id=locked contenteditable onbeforeinput="event.preventDefault()">Draft</div>
<p id=sum>$<span style="display: inline-block">12</span>.50</p><p style="opacity: 0">Faded</p>
<div style="height: 0; overflow: hidden"><p>Folded</p>
<p style="position: fixed; right: 0; top: 0">Afloat</div>
<p style="position: fixed; left: 100%">Slid away</p>
<a href=#top>Offer <b id=cost>$5</b><i id=sold hidden>Sold</i></a><b id=empty></b>
<select id=size><option value=s>Small<option value=l>Very large</select>
<select id=stuck onchange="selectedIndex = 0"><option>Oak<option>Elm</select>
<select id=trees multiple><option>Oak<option>Elm<option>Fir</select>
<input id=gift type=checkbox><button id=bold aria-pressed=true aria-label=Bold>B</button>
<div id=water role=slider aria-valuenow=3 tabindex=0>~</div>
<table><tr><td>Total</td><td>5</td></tr></table><p id=state>Paid<span hidden> back</span><br>today</p>
<div id=host></div><iframe srcdoc="<p id=inner>In a frame"></iframe><iframe hidden srcdoc=Unseen></iframe>
<p id=card draggable=true>Card</p><p id=wall>Wall</p>
<p id=bin ondragover="event.preventDefault()" ondrop="this.append(' is full')">Bin</p>
<form onsubmit="event.preventDefault(); fetch('/did', { method: 'POST' })">
<input required><button id=send>Send</button></form>
<script>host.attachShadow({ mode: 'open' }).innerHTML = 'In a <b>shadow</b>'</script>"""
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


def css(name, tag=""):
    return {"Locators": [{"Kind": "Css", "Value": f"#{name}"}]} | (
        {"Fingerprint": {"Tag": tag}} if tag else {}
    )


def do(kind, name, tag="", **more):
    return {"Type": kind, "Target": css(name, tag), **more}


def switch(words):
    return {"Type": "SwitchTab", "Value": words}


def chrome_click(*selectors):
    step = {"type": "click", "selectors": list(selectors), "offsetX": 30, "offsetY": 9}
    return entry_of(read_chrome_recording({"steps": [step]})[0].steps[0])


def older_click(xpath):
    state = {"interacted_element": [{"tag_name": "button", "xpath": xpath}]}
    item = {"model_output": {"action": [{"click_element": {"index": 0}}]}, "state": state}
    return entry_of(read_browser_use_history({"history": [item]}, "old")[1].steps[0])


# Each row is its steps and, if the last must fail, what the failure says.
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
    "fields, frames and a drop": (
        [
            {"Type": "Navigate", "Value": "/fields"},
            expect("Value", "two lines ", Target=css("note")),
            do("Fill", "phone", Value="5551234"),
            do("Fill", "price", Value="12.50"),
            do("Fill", "street", Value="Straße 1"),
            do("Fill", "count", Value="5"),
            expect("Value", "5", Target=css("count")),
            expect("Text", "$12.50", Target=css("sum")),
            expect("Text", "Afloat"),
            do("Type", "short", Value="ab"),
            do("Select", "size", Value=" very  Large"),
            expect("Value", "Very large", Target=css("size")),
            do("Select", "trees", Value="Oak, Fir"),
            expect("Value", "Oak, Fir", Target=css("trees")),
            expect("Value", "off", Target=css("gift")),
            expect("Value", "true", Target=css("bold")),
            expect("Value", "3", Target=css("water")),
            expect("Text", "bold", Target=css("bold")),
            expect("Text", "Paid today", Target=css("state")),
            *(expect("Text", words) for words in ("Total 5", "Paid today", "In a frame", "In a shadow")),
            {"Type": "WaitFor", "Value": "#inner"},
            do("Drag", "card", To={"Target": css("bin")}),
            expect("Text", "Bin is full"),
            expect("Url", " /fields "),
        ],
        None,
    ),
    "absence, titles, counts and single nodes": (
        [
            {"Type": "Navigate", "Value": "/fields"},
            *(do("Expect", name, Check="Hidden") for name in ("sold", "empty", "nowhere")),
            expect("NoText", "Faded"),
            expect("NoText", "Offer", Target=css("cost")),
            expect("Text", "$5", Target=css("cost")),
            expect("Count", "2", Target=css("size option")),
            expect("Count", "0", Target=css("nowhere")),
            do("Expect", "cost"),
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
FAILING = {name: row for name, row in TABLE.items() if row[1]}


@pytest.fixture
def opening(site):
    site.page("About Birch", "/birch", title="Birch")
    site.page("About Bark", "/bark", title="Birch bark")
    site.page(FIELDS, "/fields")
    return {"Type": "Navigate", "Value": site.page(PAGE, "/Shop")}


@pytest.fixture
def steps_on_page(opening, steps):
    return sequence(opening, *steps)


@pytest.mark.parametrize(("steps", "failure"), TABLE.values(), ids=TABLE)
async def test_a_replay(steps_on_page, failure, options, cdp_url):
    async with w.Workbench(options, store="memory:", cdp_url=cdp_url) as bench:
        replay = Replay(bench, steps_on_page)
        await replay.start()
        await replay.run()
    errors = {position: step.outcome.error for position, step in replay.failures.items()}
    assert list(errors) == ([len(steps_on_page.steps) - 1] if failure else []), errors
    assert all(failure in error for error in errors.values())


@pytest.mark.parametrize("name", scripts.RUNNABLE_FORMATS)
def test_a_script_passes_the_rows_that_a_replay_passes(opening, name, tmp_path):
    """They share a script, since each script starts a browser."""
    steps = [step for steps, failure in TABLE.values() if not failure for step in (opening, *steps)]
    assert_ends_with(None, scripts.run_script(sequence(*steps), name, tmp_path))


@pytest.mark.parametrize(("steps", "failure"), FAILING.values(), ids=FAILING)
@pytest.mark.parametrize("name", scripts.RUNNABLE_FORMATS)
def test_a_script_fails_where_a_replay_fails(steps_on_page, failure, name, tmp_path):
    assert_ends_with(failure, scripts.run_script(steps_on_page, name, tmp_path))


@pytest.mark.parametrize(("steps", "failure"), [TABLE["text in any case"], TABLE["a URL in another case"]])
async def test_a_csharp_program_where_it_has_the_operations(steps_on_page, failure, session, tmp_path):
    assert not export(steps_on_page, "webtools-csharp").problems
    page = await session.start(steps_on_page.steps[0].operation.value)
    (tmp_path / "page.json").write_text(json.dumps({"Url": page.url, "Content": page.content}))
    assert_ends_with(failure, scripts.run(scripts.compile_csharp(steps_on_page, tmp_path), tmp_path))


# Each is a step that Playwright's plain call would pass, with what a replay and a script say against it.
BRIEF, WITH_A_SEARCH = {"TimeoutMs": 300}, {"TimeoutMs": 800}
REFUSED = [
    ({"Type": "Back"}, "no earlier page"),
    ({"Type": "Forward"}, "no later page"),
    (do("Drag", "card", To={"Target": css("wall")}), "nothing there takes it"),
    ({"Type": "Type", "Value": "ls"}, "did not take the keys"),
    (do("Type", "short", Value="abc"), "takes at most 2 characters"),
    (do("Fill", "fixed", Value="Bob"), "did not take the value"),
    (do("Fill", "price", Value="12.5"), "did not take the value"),
    (do("Fill", "count", Value=""), "did not take the value"),
    (do("Fill", "day", Value="2027-03-09"), "did not take the value"),
    (do("Fill", "locked", Value="Final"), "did not take the value"),
    (do("Fill", "gift", Value="maybe"), 'takes "true" or "false"'),
    (do("Select", "stuck", Value="Elm"), "did not take the value"),
    (do("Select", "size", Values=["Small", "Very large"]), "takes exactly one option"),
    (do("Click", "send", Effects=["SentData"]), "The form was not sent"),
    ({"Type": "Click", "X": 5000, "Y": 5}, "is outside the viewport"),
    (expect("Text", "Paid back", **BRIEF), "Paid back"),
    *(
        (expect("Text", words, **BRIEF), words)
        for words in ("Unseen", "Faded", "Folded", "Slid away", "two lines")
    ),
    (expect("Text", "back", Target=css("state"), **BRIEF), "back"),
    (expect("Value", "s", Target=css("size"), **BRIEF), "to hold"),
    (do("Expect", "cost", Check="Hidden", **BRIEF), "visible"),
    (expect("NoText", "paid TODAY", **BRIEF), "not to show"),
    (expect("NoText", "$5", Target=css("cost"), **WITH_A_SEARCH), "not to show"),
    (expect("Title", "Elsewhere", **BRIEF), "itle"),
    (expect("Count", "3", Target=css("size option"), **BRIEF), "ount"),
    # The link around these nodes has the words, and is visible.
    (expect("Text", "Offer", Target=css("cost"), **WITH_A_SEARCH), "Offer"),
    (expect("Text", "Sold", Target=css("sold"), **WITH_A_SEARCH), "Sold"),
    *((do("Expect", name, **WITH_A_SEARCH), "isible") for name in ("sold", "empty")),
    (do("Check", "short"), "checkbox or"),
]


@pytest.fixture
def refused_steps(site):
    """Each on a fresh page. One browser takes them all, so its script goes on after a failure."""
    opening = {"Type": "Navigate", "Value": site.page(FIELDS, "/fields")}
    return sequence(*(each for step, _ in REFUSED for each in (opening, step)))


def assert_all_refused(errors):
    assert len(errors) == len(REFUSED)
    assert [
        (step, error) for (step, cause), error in zip(REFUSED, errors, strict=True) if cause not in error
    ] == []


async def test_what_a_replay_refuses(refused_steps, options, cdp_url):
    unlimited = options.model_copy(update={"max_operations": None, "max_duration": None})
    async with w.Workbench(unlimited, store="memory:", cdp_url=cdp_url) as bench:
        replay = Replay(bench, refused_steps, keep_going=True)
        await replay.start()
        await replay.run()
    assert_all_refused([step.outcome.error or "" for step in replay.played.values()][1::2])


@pytest.mark.parametrize("name", ["playwright-python", "playwright-ts"])
def test_a_script_refuses_it_too(refused_steps, name, tmp_path):
    def guarded(step):
        if name == "playwright-ts":
            return f'try {{{step[0]} console.log("=> done") }} catch (e) {{ console.log(`=> ${{e}}`) }}\n'
        body = textwrap.indent(step[0], "    ")
        return (
            f'    try:\n{body}        print("=> done")\n    except Exception as e:\n        print("=>", e)\n'
        )

    path = scripts.write_script(refused_steps, name, tmp_path)
    path.write_text(re.sub(r"(?m)^.* page\.goto\(\"http.*\n(?:.+\n)+", guarded, path.read_text()))
    printed = scripts.succeeded(scripts.run_file(path, name))
    assert_all_refused(re.findall("=> (.*)", printed))


def assert_ends_with(failure, result):
    printed = result.stdout + result.stderr
    assert bool(result.returncode) == bool(failure), printed
    assert (failure or "") in printed
