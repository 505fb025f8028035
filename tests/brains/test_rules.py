"""The rules meet each site for the first time."""

import pytest

import webtools_gui as w
from tests.support import other_sites as sites
from tests.support.serving import served
from webtools_gui.brains.rules import RuleBrain
from webtools_gui.demo import DemoShop
from webtools_gui.demo.catalogue import PLANS, PRODUCTS

MANUAL = "/usr/share/doc/python3.11/html"


@pytest.fixture
def pursue(session):
    async def pursue(url, goal):
        builder = w.AgentEngineBuilder.start(url, goal).with_brain(RuleBrain()).with_session(session)
        result = await (await builder.with_max_steps(25).build()).run()
        for step in result.history:
            print(step.decision.describe(), step.decision.reason, step.outcome, sep=" | ")
        assert result.stop_reason == "stopped"
        return result

    return pursue


@pytest.fixture
def manual():
    with served(MANUAL) as origin:
        yield f"{origin}/index.html"


def names(result):
    return [next(iter(record.values())) for record in result.records]


@pytest.mark.parametrize(
    ("goal", "some"),
    [
        ("find the built-in functions and extract them", {"abs", "len", "zip"}),
        ("find the itertools module and extract its functions", {"itertools.count", "itertools.tee"}),
        ("find the string methods and extract them", {"str.capitalize", "str.zfill"}),
    ],
)
async def test_the_python_manual(pursue, manual, goal, some):
    result = await pursue(manual, goal)
    assert some <= {name.partition("(")[0] for name in names(result)}
    assert all(record["description"] for record in result.records)


@pytest.mark.parametrize(
    ("goal", "wanted"),
    [
        ("find the pricing page and extract the plans", [plan.name for plan in PLANS]),
        ("extract all the products", [product.name for product in PRODUCTS.values()]),
        ("search for tree and extract the results", ["Birch", "Maple", "Olive", "Cherry"]),
        ("find the price of the Monstera", ["Monstera"]),
        ("extract the offers", ["Olive", "Lavender", "Monstera"]),
    ],
    ids=["table", "pages", "search", "one thing", "behind a banner"],
)
async def test_the_demo_shop(pursue, goal, wanted):
    with DemoShop() as shop:
        assert names(await pursue(shop.url, goal)) == wanted


@pytest.mark.parametrize(
    ("build", "goal", "rows"),
    [
        (sites.publisher, "extract all books in the catalogue", sites.BOOKS),
        (sites.publisher, "find the staff and extract them", sites.STAFF),
        (sites.publisher, "extract the news", sites.NEWS),
        (sites.publisher, "extract the open jobs", sites.JOBS),
        (sites.publisher, "go to help and extract the questions", sites.QUESTIONS),
        (sites.kitchen, "extract all recipes", sites.DISHES),
        (sites.kitchen, 'search for "soup" and extract the recipes', sites.DISHES[::2]),
        (sites.almanac, "extract the rivers", sites.RIVERS),
    ],
    ids=["cards", "two deep", "numbered", "unnamed", "headings", "load more", "no form", "bold header"],
)
async def test_sites_built_in_other_ways(pursue, site, build, goal, rows):
    records = (await pursue(build(site), goal)).records
    assert [tuple(value for key, value in record.items() if key != "url") for record in records] == rows
    assert not site.received("/logout")


async def test_a_goal_that_only_goes_somewhere_extracts_nothing(pursue, site):
    result = await pursue(sites.almanac(site), "open the peaks page")
    assert (result.records, result.history[-1].after.url) == ([], f"{site.url}/peaks")


async def test_what_the_site_lacks_ends_in_a_stop_that_says_so(pursue, site):
    result = await pursue(sites.almanac(site), "find the volcanoes and extract them")
    assert (result.records, "volcanoes" in result.history[-1].decision.reason) == ([], True)
