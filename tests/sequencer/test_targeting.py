"""A target that a person has reworded, in a replay and in every export."""

import asyncio
import json
from pathlib import Path

import pytest

import webtools_gui as w
from tests.support import scripts
from webtools_gui.brains.locating import look_for
from webtools_gui.exchange.sequences import dump_sequence, parse_sequence
from webtools_gui.model.sequence import Sequence, SequenceStep
from webtools_gui.sequencer.replay import Replay
from webtools_gui.sequencer.targeting import reworded, try_target, wording_of

ODD = 'Elm "{{x}}" \\'
PLANTS = ("Fern", "Maple", ODD)
BUY = "<form action=/buy><button name=plant value='{0}'>Add to cart</button></form>"
SHAPES = {
    "card": "<ul><li><h3>{0}</h3><p>$9</p><button>Add to cart</button></li></ul>",
    "item": "<ul><li>{0} <button>Add to cart</button></li></ul>",
    "row": "<table><tr><td>{0}<td><button>Add to cart</button></table>",
    "dialog": "<div role=dialog><p>{0}</p><button>Add to cart</button></div>",
}


def shelf(site, *plants):
    site.page("Bought", "/buy")
    return site.page("".join(f"<article><h3>{each}</h3>{BUY.format(each)}</article>" for each in plants))


async def first_target(session, url):
    await session.start(url)
    return (await session.prepare(w.BrowserOperation(type="Click", element_index=1))).target


def reword(target, **changes):
    return reworded(target, target.locators[0], wording_of(target, target.locators[0])._replace(**changes))


@pytest.fixture
async def buying(site, session):
    """Recorded when the shelf had only the fern, and then made to take any plant."""
    recorded = await first_target(session, shelf(site, "Fern"))
    target = reword(recorded, words="add to", loose=True, inside="{{plant}}", loose_inside=True)
    operations = [{"Type": "Navigate", "Value": shelf(site, *PLANTS)}, {"Type": "Click", "Target": target}]
    steps = [SequenceStep(operation=each, effects=["Navigated"]) for each in operations]
    return Sequence(steps=steps, defaults={"plant": "fern"})


def bought(site):
    return [request.query["plant"] for request in site.received("/buy")]


@pytest.mark.parametrize(
    ("container", "then"), [("card", []), ("item", []), ("row", []), ("card", ["Oak"]), ("dialog", ["Oak"])]
)
async def test_a_failure_says_where_the_element_was_recorded(site, session, container, then):
    def page(*plants):
        return site.page("".join(map(SHAPES[container].format, plants)))

    target = await first_target(session, page("Fern", *then))
    await session.start(page("Maple", *then))
    lost = (await look_for([target], session))[target]
    assert lost.message.startswith(
        f'"Add to cart" was recorded in the "Fern" {container}, and this page has it only elsewhere. Nearest'
    )


async def test_a_replay_follows_the_edited_words_and_stops_when_they_fit_none_or_several(buying, bench, site):
    assert json.loads(dump_sequence(buying))["Version"] == 2
    assert parse_sequence(dump_sequence(buying)) == buying and buying.parameters == ["plant"]
    errors = []
    for plant in ("MAPLE", ODD, "Oak", "e"):
        replay = Replay(bench, buying, values={"plant": plant}, wait_ms=1)
        await replay.start()
        await replay.run()
        errors += [step.outcome.error for step in replay.failures.values()]
        assert not replay.healings
    assert bought(site) == ["Maple", ODD]
    assert errors[0].startswith(
        'The locator button containing "add to" in row or card with text containing "Oak" matches nothing'
    )
    assert errors[1].endswith("matches 3 elements.")


@pytest.mark.parametrize("name", ["playwright-python", "playwright-ts", "webtools-python"])
async def test_a_script_follows_the_edited_words(buying, site, tmp_path, name):
    scripts.succeeded(
        await asyncio.to_thread(
            scripts.run_script, buying, name, tmp_path, {"WEBTOOLS_PARAM_PLANT": ODD.upper()}
        )
    )
    assert bought(site) == [ODD]
    (scripts.check_with_tsc if name == "playwright-ts" else scripts.check_with_ruff)(tmp_path)


async def test_the_csharp_program_follows_the_edited_words(buying, session, tmp_path):
    page = await session.start(buying.steps[0].operation.value)
    elements = [{"Index": 100 + e.index, "Tag": e.tag.upper(), "Text": e.text} for e in page.elements]
    (tmp_path / "page.json").write_text(json.dumps({"Content": page.content, "Elements": elements}))
    command = scripts.compile_csharp(buying, tmp_path)
    printed = scripts.succeeded(scripts.run(command, tmp_path, {"WEBTOOLS_PARAM_PLANT": "maple"}))
    assert json.loads(printed.split("\n")[1])["ElementIndex"] == 102


async def test_braces_in_recorded_words_stay_braces_and_wrong_words_are_refused(site, session):
    target = await first_target(session, shelf(site, ODD, "Fern"))
    unedited = Sequence(steps=[SequenceStep(operation={"Type": "Click", "Target": target})])
    assert unedited.parameters == [] and json.loads(dump_sequence(unedited))["Version"] == 1
    assert (await try_target(reword(target, loose=True), session, {}))[:3] == (1, 1, True)
    with pytest.raises(w.RunError, match="cannot hold a secret"):
        reword(target, inside="{{secret:PIN}}")
    with pytest.raises(w.RunError, match="plant has no default"):
        await try_target(reword(target, inside="{{plant}}"), session, {})
    with pytest.raises(w.RunError, match="selector cannot hold a parameter"):
        reword(w.Target(locators=[{"Kind": "Css", "Value": "button"}]), words="#{{plant}}")


def test_the_sample_with_an_edited_target_opens():
    sample = Path(__file__).parents[1] / "exchange" / "samples" / "sequence-2-edited.json"
    [step] = parse_sequence(sample.read_bytes()).bind({"plant": "Oak"})
    described = step.operation.target.locators[0].describe()
    assert described == 'button "Add to cart" in listitem with text containing "Oak"'
