import webtools_gui as w
from tests.support.scripted import Scripted, act, click
from tests.support.site import Site
from tests.support.stall import open_stall
from webtools_gui.analysis.diff import diff_runs
from webtools_gui.analysis.diff_lines import differing_lines


def route(*start, **settings):
    return Scripted(*start, click("Prices"), click("Home"), click("Basket"), tokens=10, **settings)


def verdict(found):
    return found.first_difference, found.cause


async def test_ports_durations_ids_and_reasons_are_no_difference(finished_run, stall):
    a = await finished_run(stall, route(w.Follow(url=stall, reason="One reason")))
    with Site() as other:
        b = await finished_run(open_stall(other), route(w.Follow(url="/", reason="Another")))
    found = await diff_runs(a, b)
    assert verdict(found) == (None, None)
    assert [(row.a.number, row.b.number, row.cause) for row in found.rows] == [
        (n, n, None) for n in range(1, 6)
    ]


async def test_a_page_that_differed_is_the_cause(finished_run, stall, site):
    a = await finished_run(stall, route())
    site.page("<h1>Sold out</h1><a href=/>Home</a>", "/prices")
    found = await diff_runs(a, await finished_run(stall, route()))
    assert verdict(found) == (2, "page")
    assert [row.cause for row in found.rows] == [None, "page", None, None]


async def test_a_last_page_that_differed_is_a_difference(finished_run, stall, site):
    a = await finished_run(stall, route(), max_steps=1)
    site.page("<h1>Sold out</h1>", "/prices")
    assert verdict(await diff_runs(a, await finished_run(stall, route(), max_steps=1))) == (1, "page")


async def test_a_prompt_that_differed_is_the_cause(finished_run, stall):
    a, b = await finished_run(stall, route()), await finished_run(stall, route(system="Be brief"))
    assert verdict(await diff_runs(a, b)) == (1, "prompt")


async def test_another_twin_is_another_decision(finished_run, stall):
    a = await finished_run(stall, Scripted(click("Basket"), click("Birch"), tokens=10))
    b = await finished_run(stall, Scripted(click("Basket"), click("Maple"), tokens=10))
    assert verdict(await diff_runs(a, b)) == (2, "decision")


async def test_one_extra_step_does_not_make_the_later_ones_differ(finished_run, stall):
    a, b = await finished_run(stall, route()), await finished_run(stall, route(act("Snapshot")))
    found = await diff_runs(a, b)
    assert verdict(found) == verdict(await diff_runs(b, a)) == (1, "decision")
    assert [(row.a and row.a.number, row.b.number, row.cause) for row in found.rows] == [
        (None, 1, "decision"),
        *[(n, n + 1, None) for n in range(1, 5)],
    ]


async def test_a_run_that_ended_sooner_differs_where_it_ended(finished_run, stall):
    a, b = await finished_run(stall, route()), await finished_run(stall, route(), max_steps=2)
    assert verdict(await diff_runs(a, b)) == (3, "decision")


async def test_ids_and_times_in_a_page_are_no_difference_but_a_price_is(finished_run, stall, site):
    async def run_with(words):
        site.page(f"<p>{words}</p><a href=/>Home</a>", "/prices")
        return await finished_run(stall, route())

    a = await run_with("Visit 7f3a9c21d0 at 09:15:02</p><p>Birch $9")
    assert verdict(await diff_runs(a, await run_with("Visit b81e04aa57 at 11:40:59</p><p>Birch $9"))) == (
        None,
        None,
    )
    b = await run_with("Visit b81e04aa57 at 11:40:59</p><p>Birch $12")
    found = await diff_runs(a, b)
    assert verdict(found) == (2, "page")
    changed = [line for line in await differing_lines(a, b, found.rows[1]) if line[0] in "-+"]
    assert changed == ["-Birch $9", "+Birch $12"]


async def test_outcomes_show_the_records_that_only_one_run_has(finished_run, stall):
    def extracting(*names):
        return Scripted(w.Extract(records=[{"name": name} for name in names]), tokens=10)

    a = await finished_run(stall, extracting("Prices"))
    b = await finished_run(stall, extracting("Prices", "Basket"))
    outcomes = {aspect: sides for aspect, *sides in await w.compare_outcomes(a, b)}
    assert outcomes["Records"] == [
        "1, all in the other run too: name Prices",
        "2, of which 1 only here: name Basket",
    ]
    assert outcomes["Cost"] == ["20 tokens, $0.0200"] * 2
