import pytest

from tests.support.shopping import index_of
from webtools_gui import Act, BrowserOperation
from webtools_gui.analysis.diagnosis import diagnose
from webtools_gui.demo import DemoShop
from webtools_gui.demo.scenarios import SCENARIOS, scenario_for
from webtools_gui.workbench import Workbench

LOOP, TWIN, PRICE = SCENARIOS


@pytest.fixture
async def bench(options, cdp_url):
    async with Workbench(options, store="memory:", cdp_url=cdp_url) as bench:
        yield bench


@pytest.fixture
def go_wrong(bench):
    async def run(scenario):
        await bench.start_agent(scenario.goal, scenario.brain, url=shop.url + scenario.path)
        return await bench.run(), await diagnose(bench.view)

    with DemoShop() as shop:
        yield run


async def mend(bench, number, **change):
    await bench.fork(bench.view, number, brain=scenario_for(bench.view.run.goal).brain, **change)
    return await bench.run()


async def test_the_loop_is_found_and_a_hint_gets_past_the_banner(bench, go_wrong):
    result, findings = await go_wrong(LOOP)
    loop = next(finding for finding in findings if finding.kind == "loop")
    assert result.records == [] and "cookie" in loop.message.lower()
    result = await mend(bench, loop.steps[0], hint=LOOP.hint)
    assert result.records[0] == {"plant": "Olive", "was": "$72.00", "now": "$54.00"}
    assert await diagnose(bench.view) == []


@pytest.mark.parametrize("by", ["hint", "decision"])
async def test_the_wrong_row_is_found_and_a_fork_removes_the_right_row(bench, go_wrong, by):
    _, (finding,) = await go_wrong(TWIN)
    assert finding.steps == (2,) and "Birch" in finding.message and "Maple" in bench.snapshot.content
    if by == "hint":
        await mend(bench, 2, hint=TWIN.hint)
    else:
        await bench.fork(bench.view, 2)
        click = BrowserOperation(type="Click", element_index=index_of(bench, "Remove", "Maple"))
        await bench.edit(Act(operation=click))
        await bench.run()
    assert "Birch" in bench.snapshot.content and "Maple" not in bench.snapshot.content
    assert await diagnose(bench.view) == []


async def test_the_invented_price_is_found_and_a_hint_leads_to_the_real_one(bench, go_wrong):
    result, (finding,) = await go_wrong(PRICE)
    assert result.records == [{"plan": "Estate", "price": "$78"}] and "$78" in finding.message
    result = await mend(bench, finding.steps[0], hint=PRICE.hint)
    assert result.records == [{"plan": "Estate", "price": "$145"}]
    assert await diagnose(bench.view) == []
