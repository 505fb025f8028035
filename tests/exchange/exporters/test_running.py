"""Scripts that were exported from real runs do to the server what the runs did."""

import asyncio
import json
import re

import pytest

import webtools_gui as w
from tests.support import scripts, tour
from tests.support.files import sequence as sequence_from
from tests.support.files import target
from tests.support.site import Site
from webtools_gui.exchange.exporters import FORMATS, export
from webtools_gui.exchange.importers.chrome_recorder import read_chrome_recording
from webtools_gui.model.operation import OperationType

OPTIONS = w.BrowserSessionOptions(
    max_operations=None, max_duration=None, viewport=(1000, 700), emulation=tour.EMULATION
)
SECRET = {"WEBTOOLS_SECRET_PASSWORD": tour.PASSWORD}
SYNCHRONOUS_ASK = """<script>
const ask = (url) => { const call = new XMLHttpRequest(); call.open('GET', url, false); call.send() }
</script>"""

pytestmark = pytest.mark.timeout(600)
each_format = pytest.mark.parametrize("name", scripts.RUNNABLE_FORMATS)


@pytest.fixture(scope="module")
def shared_site():
    with Site() as site:
        tour.serve(site)
        yield site


@pytest.fixture(scope="module")
def sequence(shared_site, cdp_url, tmp_path_factory):
    """The tour as an agent took it, with the user's name made a parameter."""
    file = tmp_path_factory.mktemp("upload") / "leaf.txt"
    file.write_text("leaf")
    shared_site.requests.clear()
    address = shared_site.url.removeprefix("http://")
    taken = asyncio.run(tour.record(address, tour.steps(file), OPTIONS, cdp_url))
    assert tour.effects_on(shared_site) == tour.expected_effects("ada")
    steps = [step.map_values(lambda value: "{{user}}" if value == "ada" else value) for step in taken.steps]
    return taken.model_copy(update={"steps": tuple(steps), "defaults": {"user": "ada"}})


@pytest.fixture
def site(shared_site):
    shared_site.requests.clear()
    return shared_site


def records_in(printed):
    return json.loads(re.search(r"\[\n.*\n\]", printed, re.DOTALL)[0])


def test_the_tour_has_every_operation(sequence):
    assert {step.operation.type for step in sequence.steps if step.operation} == set(OperationType)


@each_format
def test_a_script_repeats_the_run(site, sequence, name, tmp_path):
    number = next(number for number, step in sequence.enabled if step.is_unrepeatable)
    exported, warning = export(sequence, name), f"Step {number} cannot be repeated: "
    assert [str(problem) for problem in exported.problems] == [warning + tour.UNREPEATABLE]
    assert re.search(f"(#|//) {warning}", exported.text)
    printed = scripts.succeeded(
        scripts.run_script(sequence, name, tmp_path, SECRET | {"WEBTOOLS_PARAM_USER": "zoë"})
    )
    assert tour.effects_on(site) == tour.expected_effects("zoë")
    assert records_in(printed) == tour.PLANS
    assert f"{site.url}/plans\n" in printed


@each_format
def test_a_missing_secret_stops_a_script_before_its_first_step(site, sequence, name, tmp_path):
    result = scripts.run_script(sequence, name, tmp_path)
    assert result.returncode != 0
    assert "Set the environment variable WEBTOOLS_SECRET_PASSWORD" in result.stdout + result.stderr
    assert site.requests == []


@each_format
def test_a_check_that_does_not_hold_stops_a_script(site, name, tmp_path):
    sequence = sequence_from(
        {"Type": "Navigate", "Value": f"{site.url}/help"},
        {"Type": "Expect", "Value": "Unhelpful", "TimeoutMs": 200},
        {"Type": "Navigate", "Value": f"{site.url}/plans"},
    )
    result = scripts.run_script(sequence, name, tmp_path, finds_its_browser=True)
    assert result.returncode != 0
    assert "Unhelpful" in result.stdout + result.stderr
    assert site.received("/help") and not site.received("/plans")


@pytest.mark.parametrize("name", ["playwright-python", "playwright-ts"])
def test_a_script_made_from_chromes_recorder_runs(site, name, tmp_path):
    def change(selector, value):
        return {"type": "change", "target": "Main", "selectors": [[selector]], "value": value}

    steps = [
        {"type": "navigate", "url": f"{site.url}/order"},
        *(change("aria/Town", "York"), change("[name=size]", "l"), change("xpath///*[@name='gift']", "true")),
        {"type": "click", "selectors": [["aria/Send"]], "assertedEvents": [{"type": "navigation"}]},
    ]
    scripts.succeeded(scripts.run_script(read_chrome_recording({"steps": steps})[0], name, tmp_path))
    [form] = tour.effects_on(site)["forms"]
    assert (form["town"], form["size"], form["gift"]) == ("York", "l", "on")


@pytest.mark.parametrize("name", ["playwright-python", "playwright-ts"])
def test_a_script_stays_for_data_that_is_sent_late_and_goes_on_if_none_is(site, name, tmp_path):
    save = "setTimeout(() => fetch('/did', { method: 'POST', body: 'late' }), 500)"
    url = site.page(f'<button>Idle</button> <button onclick="{save}">Save</button>', "/late")
    clicks = [
        {"Type": "Click", "Target": target(label), "Effects": ["SentData"]} for label in ("Idle", "Save")
    ]
    sequence = sequence_from({"Type": "Navigate", "Value": url}, *clicks)
    scripts.succeeded(scripts.run_script(sequence, name, tmp_path))
    assert tour.effects_on(site)["events"] == ["late"]


def test_the_scripts_pass_their_languages_checks(sequence, tmp_path):
    for name in scripts.RUNNABLE_FORMATS:
        scripts.write_script(sequence, name, tmp_path, "as_" + name.replace("-", "_"))
    scripts.check_with_ruff(tmp_path)
    scripts.check_with_ruff(tmp_path, f"--config={scripts.TOOLS.parent / 'pyproject.toml'}")
    scripts.check_with_tsc(tmp_path)
    scripts.compile_csharp(sequence, tmp_path)


@pytest.mark.parametrize("name", FORMATS)
def test_an_export_has_the_reasons_and_no_password(sequence, name):
    text = export(sequence, name).text
    assert "Only the birch should go." in text
    assert not re.search("p@ss|p%40ss", text)


@pytest.mark.parametrize("name", ["playwright-python", "pytest", "playwright-ts"])
def test_a_script_neither_sleeps_nor_counts_elements(sequence, name):
    assert not re.search(
        r"sleep|wait_for_timeout|waitForTimeout|\.nth\(|:nth-of|xpath", export(sequence, name).text
    )


def image_map_steps(site):
    url = site.page(
        """<img width=99 height=99 usemap=#m src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
        <map name=m><area alt=Help coords=0,0,20,20 href=/help></map>""",
        "/map",
    )
    area = {"Locators": [{"Kind": "Css", "Value": "area"}], "Fingerprint": {"Tag": "area", "Text": "Help"}}
    return [{"Type": "Navigate", "Value": url}, {"Type": "Click", "Target": area, "Effects": ["Navigated"]}]


async def identical_button_steps(site, cdp_url):
    buttons = "".join(f"<div><button onclick=\"ask('/button{at}')\">Go</button></div>" for at in range(3))
    url = site.page(buttons + SYNCHRONOUS_ASK, "/identical")
    async with w.attach(options=OPTIONS, window=False, cdp_url=cdp_url, store="memory:") as session:
        await session.start(url)
        asked = [w.BrowserOperation(type="Click", element_index=index) for index in (3, 1, 2)]
        clicks = [(await session.prepare(each)).by_target().model_dump(mode="json") for each in asked]
    return [{"Type": "Navigate", "Value": url}, *clicks]


def recipe_steps(site):
    url = site.page(
        """<dl><dt><a href=oak style="text-transform: uppercase">Old  oak</a>
        <dd><i>tall</i><i>slow</i> $1,200.50</dl>
        <dl><dt><a>Fern</a><dd>free</dl>""",
        "/trees",
    )
    fields = [
        {"Name": "name", "Selector": "a", "AsWritten": True},
        {"Name": "link", "Selector": "a", "Attribute": "href"},
        {"Name": "tags", "Selector": ":scope ~ dd i", "Many": True},
        {"Name": "price", "Selector": ":scope ~ dd", "Pattern": r"\$([\d,.]+)", "Number": True},
    ]
    extract = {"Type": "Extract", "Recipe": {"Items": "dt", "Fields": fields}}
    return [{"Type": "Navigate", "Value": url}, extract]


@pytest.fixture(scope="module")
def special_cases(shared_site, cdp_url):
    """They share a sequence, since each script starts a browser."""
    identical = asyncio.run(identical_button_steps(shared_site, cdp_url))
    return sequence_from(*image_map_steps(shared_site), *identical, *recipe_steps(shared_site))


@each_format
def test_a_script_handles_an_image_map_identical_buttons_and_a_recipe(site, special_cases, name, tmp_path):
    printed = scripts.succeeded(scripts.run_script(special_cases, name, tmp_path))

    assert site.received("/help")
    assert "nth-of-type" not in export(special_cases, name).text
    clicked = [each.path for each in site.requests if "button" in each.path]
    assert clicked == ["/button2", "/button0", "/button1"]
    assert records_in(printed) == [
        {"name": "Old oak", "link": f"{site.url}/oak", "tags": ["tall", "slow"], "price": 1200.5},
        {"name": "Fern", "link": None, "tags": [], "price": None},
    ]
    if name in scripts.PYTHON_FORMATS:
        scripts.check_with_ruff(tmp_path)
