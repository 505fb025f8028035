import asyncio

import psutil
import pytest

import webtools_gui as w
from tests.support.scripted import Scripted, click, operation, statuses
from webtools_gui.agent.events import RunOpened, StepSaved
from webtools_gui.runs.view import RunView
from webtools_gui.workbench import Workbench


def go(url):
    return operation("Navigate", value=url)


async def test_a_persons_operations_are_steps_of_a_stored_run(bench, stall):
    events = []
    unsubscribe = bench.subscribe(events.append)
    await bench.start()
    assert (bench.view, await (await bench.store()).list_runs()) == (None, [])

    await bench.perform(go(stall))
    step = await bench.perform(operation("Click", bench.snapshot, "Prices"))
    unsubscribe()
    await bench.perform(w.BrowserOperation(type="Click", element_index=99))

    assert (step.number, step.source, step.decision.describe()) == (2, "person", 'Click "Prices"')
    assert (bench.snapshot.title, bench.status, bench.busy) == ("Prices", "idle", False)
    stored = await RunView.open(await bench.store(), bench.view.run.id)
    assert statuses(await stored.steps()) == ["done", "done", "failed"]
    assert stored.run.title == stall
    reported = [type(event) for event in events if isinstance(event, RunOpened | StepSaved)]
    assert reported == [RunOpened, *[StepSaved] * 4]


async def test_commands_given_at_once_take_turns(bench, stall, site):
    steps = await asyncio.gather(*(bench.perform(go(site.url + path)) for path in ("/", "/prices", "/form")))
    assert [(step.number, step.after.title) for step in steps] == [(1, "Stall"), (2, "Prices"), (3, "Order")]


async def test_a_slow_page_can_be_cancelled(bench, stall, site):
    slow = asyncio.create_task(bench.perform(go(f"{site.url}/hang")))
    await asyncio.to_thread(site.wait_for, "/hang")
    assert (bench.status, bench.busy) == ("executing", True)
    await bench.cancel()
    assert await slow is None
    assert (await bench.view.step(1)).outcome.error == "Cancelled"
    assert (await bench.perform(go(stall))).after.title == "Stall"


async def test_a_cancelled_click_is_in_doubt(bench, site):
    await bench.perform(go(site.page("<form method=post action=/hang><button>Pay</button></form>")))
    slow = asyncio.create_task(bench.perform(operation("Click", bench.snapshot, "Pay")))
    await asyncio.to_thread(site.wait_for, "/hang")
    await bench.cancel()
    assert await slow is None
    assert statuses(await bench.view.steps()) == ["done", "in_doubt"]


async def test_new_options_keep_the_run_its_page_and_its_password(bench, stall, site, options):
    await bench.perform(go(f"{site.url}/login"))
    await bench.perform(operation("Fill", bench.snapshot, "Password", "hunter2-xyz"))
    await bench.set_options(options.model_copy(update={"viewport": (640, 480)}))
    assert bench.snapshot.viewport == (640, 480)
    assert (await bench.perform(operation("Click", bench.snapshot, "Enter"))).number == 3
    assert site.received("/welcome")[0].form == {"password": "hunter2-xyz"}


async def test_a_new_run_is_blank_and_the_old_one_is_kept(bench, stall, site):
    old = (await bench.perform(go(f"{site.url}/welcome")), bench.view.run.id)
    await bench.new_run()
    assert (bench.view, bench.snapshot.url) == (None, "about:blank")
    assert (await bench.perform(go(f"{site.url}/whoami"))).number == 1
    assert "member" not in bench.snapshot.content
    store = await bench.store()
    assert (await store.load_steps(old[1]), await store.is_leased(old[1])) == ([old[0]], False)


async def test_siblings_share_a_store_but_no_cookies(bench, stall, site):
    async with await bench.sibling() as sibling:
        await bench.perform(go(f"{site.url}/welcome"))
        await sibling.perform(go(f"{site.url}/whoami"))
        assert "member" not in sibling.snapshot.content
    await bench.perform(go(f"{site.url}/whoami"))
    assert "member" in bench.snapshot.content
    assert len(await (await bench.store()).list_runs()) == 2


async def test_a_browser_that_died_is_started_again_on_the_runs_page(options, stall, site):
    before = set(psutil.Process().children(recursive=True))
    async with Workbench(options, store="memory:") as bench:
        await bench.perform(go(f"{site.url}/welcome"))
        await bench.perform(go(stall))
        started = set(psutil.Process().children(recursive=True)) - before
        browser = await bench._host.browser()
        gone = asyncio.Event()
        browser.playwright_browser.on("disconnected", lambda _: gone.set())
        (driver,) = started & set(psutil.Process().children())
        driver.children()[0].kill()
        await asyncio.wait_for(gone.wait(), 60)
        step = await bench.perform(go(f"{site.url}/whoami"))
        assert (step.number, step.before.title, step.outcome.ok) == (3, "Stall", True)
        assert "member" in bench.snapshot.content


async def test_an_agent_goes_on_with_the_persons_run_and_the_next_begins_its_own(bench, stall):
    await bench.perform(go(stall))
    by_hand = bench.view.run.id
    await bench.start_agent("prices", Scripted(click("Prices"), click("Home"), click("Buy")), max_steps=2)
    result = await bench.run()
    assert (result.run_id, result.stop_reason) == (by_hand, "max_steps")
    assert [step.source for step in result.history] == ["person", "custom", "custom"]

    await bench.start_agent("basket", Scripted(click("Basket")))
    result = await bench.run()
    assert result.run_id != by_hand
    assert (bench.view.run.start_url, bench.view.run.goal, result.steps) == (stall, "basket", 2)


async def test_commands_for_an_agent_are_refused_when_there_is_none(bench):
    for command in (bench.step, bench.skip, bench.ask_again):
        with pytest.raises(w.RunError, match="No agent"):
            await command()


async def test_a_subscriber_that_raises_spoils_no_step(bench, stall):
    reported, heard = [], []
    asyncio.get_running_loop().set_exception_handler(lambda _, report: reported.append(report["exception"]))
    bench.subscribe(lambda event: 1 / 0)
    bench.subscribe(heard.append)
    step = await bench.perform(w.Follow(url=stall))
    assert step.outcome.ok and await bench.view.steps() == [step]
    assert len(reported) == len(heard) > 0 and isinstance(reported[0], ZeroDivisionError)
