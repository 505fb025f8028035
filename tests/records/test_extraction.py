import pytest
from pydantic import BaseModel

import webtools_gui as w
from webtools_gui.model.extraction import FieldRule, Recipe
from webtools_gui.records.extraction import json_schema_of, run_extract

PLANS = [("Solo", "9.50", "1"), ("Team", "1,200", "10"), ("Firm", "2,400", "10")]
OTHER_PLANS = [("Tiny", "3", "2"), ("Huge", "7,000.25", "500")]


def table(plans):
    rows = "".join(f"<tr><td>{n}<td>${p} for {s} seats" for n, p, s in plans)
    return f"<table><tr><td>Other<td>table</table><table id=plans><tr><th>Plan<th>Price{rows}</table>"


def cards(plans):
    card = """<div class="card css-1x9"><h3 style="text-transform: uppercase"><a href="/{0}">{0}</a></h3>
    <p class=price>$<b>{1}</b><span hidden>old</span></p><ul><li>{2} seats<li>Support</ul></div>"""
    return "<nav><a href=/x>Solo</a></nav><main>" + "".join(card.format(*plan) for plan in plans) + "</main>"


def glossary(plans):
    return "<dl>" + "".join(f"<dt>{n} (plan)<dd><p>Costs {p}.<p>Seats: {s}" for n, p, s in plans) + "</dl>"


def with_numbers(name, price, seats):
    return {"name": name, "price": float(price.replace(",", "")), "seats": int(seats)}


def with_texts(name, price, seats):
    return {"name": name, "price": f"${price}"}


def with_list(name, price, seats):
    return {"name": name, "features": [f"{seats} seats", "Support"], "note": None}


class Plan(BaseModel):
    name: str
    price: float


async def extract(session, *records, schema=None, recipe=None):
    return await run_extract(w.Extract(records=records, recipe=recipe), session, session.snapshot, schema)


@pytest.mark.parametrize(
    ("layout", "record_of"),
    [
        (table, with_numbers),
        (table, with_texts),
        (cards, with_numbers),
        (cards, with_texts),
        (cards, with_list),
        (glossary, with_numbers),
    ],
)
async def test_a_recipe_reads_the_same_page_with_other_data(session, site, layout, record_of):
    await session.start(site.page(layout(PLANS)))
    outcome = await extract(session, *(record_of(*plan) for plan in PLANS))
    assert all(evidence.found for evidence in outcome.evidence)

    await session.start(site.page(layout(OTHER_PLANS), "/later"))
    stored = Recipe.model_validate_json(outcome.recipe.model_dump_json())
    replayed = await extract(session, recipe=stored)
    assert list(replayed.records) == [record_of(*plan) for plan in OTHER_PLANS]


async def test_a_recipes_selectors_mean_the_same_to_playwright(session, site):
    await session.start(site.page("<dl><dt>Ash<dt>Fraxinus<dd><p>Tall<dt>Box<dd><p>Low</dl>"))
    recipe = (await extract(session, {"name": "Ash", "size": "Tall"}, {"name": "Box", "size": "Low"})).recipe
    async with session.borrow_page() as page:
        items = await page.locator(recipe.items).all()
        assert [await i.locator(recipe.fields[1].selector).first.inner_text() for i in items] == [
            "Tall",
            "Low",
        ]


@pytest.mark.parametrize("places", [[1], [0, 1], [0, 2]])
async def test_some_of_the_rows_and_their_links(session, site, places):
    await session.start(site.page(cards(PLANS)))
    records = [
        {"name": PLANS[at][0], "url": f"{site.url}/{PLANS[at][0]}", "plan": f"{PLANS[at][2]} seats"}
        for at in places
    ]
    outcome = await extract(session, *records)
    assert list((await extract(session, recipe=outcome.recipe)).records) == records


async def test_a_value_that_is_not_on_the_page_is_flagged_and_has_no_recipe(session, site):
    await session.start(site.page(table(PLANS)))
    outcome = await extract(session, {"name": "Solo", "price": "$12"})
    assert outcome.ok
    assert [(e.field, e.found) for e in outcome.evidence] == [("name", True), ("price", False)]
    assert outcome.notices == ("Not on the page: price of record 1",)
    assert outcome.recipe is None


@pytest.mark.parametrize("schema", [Plan, Plan.model_json_schema()])
async def test_records_are_checked_against_a_schema(session, site, schema):
    await session.start(site.page(table(PLANS)))
    good = {"name": "Solo", "price": 9.5}
    assert (await extract(session, good, schema=schema)).records == (good,)

    refused = await extract(session, good, {"name": "Team", "price": "dear"}, schema=schema)
    assert refused.error.startswith("Record 2 does not fit the schema: price: ")
    assert not refused.records


async def test_a_schema_is_never_fetched(session, site):
    url = site.file("/schema.json", "{}")
    outcome = await extract(session, {"name": "Solo"}, schema={"$ref": url})
    assert "does not hold" in outcome.error
    assert not site.requests


@pytest.mark.parametrize("schema", [{"type": "word"}, {"type": "array"}, "name", dict])
def test_what_is_not_a_records_schema_is_refused(schema):
    with pytest.raises(w.RunError, match="schema"):
        json_schema_of(schema)


async def test_a_recipe_waits_for_its_items(session, site):
    await session.start(site.page("<ul></ul>"))
    async with session.borrow_page() as page:
        await page.evaluate("void setTimeout(() => document.querySelector('ul').innerHTML = '<li>Late', 300)")
    outcome = await extract(session, recipe=Recipe(items="li", fields=[FieldRule(name="name")]))
    assert outcome.records == ({"name": "Late"},)
    assert outcome.evidence[0].found


@pytest.mark.parametrize(
    ("items", "rule", "cause"),
    [
        ("article", {}, 'nothing matches "article"'),
        ("td[", {}, "cannot be read"),
        ("td", {"pattern": "("}, "cannot be read"),
        ("td", {"selector": "b"}, "none of its fields"),
    ],
)
async def test_a_recipe_that_does_not_fit_fails_the_step(browser, site, items, rule, cause):
    options = w.BrowserSessionOptions(timeout_ms=500 if items == "article" else 30_000)
    async with w.BrowserSession(browser, options) as session:
        await session.execute(
            w.BrowserOperation(type="Navigate", value=site.page(table(PLANS)), timeout_ms=30_000)
        )
        outcome = await extract(session, recipe=Recipe(items=items, fields=[FieldRule(name="x", **rule)]))
    assert cause in outcome.error


async def test_a_secret_on_the_page_is_masked_in_records(browser, site):
    async with w.BrowserSession(browser, w.BrowserSessionOptions(secrets={"token": "hunter2-42"})) as session:
        await session.start(site.page("<p>Token hunter2-42</p>"))
        outcome = await extract(session, recipe=Recipe(items="p", fields=[FieldRule(name="text")]))
    assert outcome.records == ({"text": "Token {{secret:token}}"},)
    assert "hunter2" not in outcome.model_dump_json()
