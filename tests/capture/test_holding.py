"""What the person can do to a program that is held."""

import asyncio
import json

import pytest

import webtools_gui as w
from tests.capture.test_failing import WAITS, all_gone, family_of
from tests.support.outside import until, window_process
from tests.support.programs import PLAYWRIGHT, SDKS_PYTHON
from tests.support.scripted import operation, statuses
from webtools_gui.agent.events import Status


@pytest.fixture
def held(link_server):
    """`await held()` waits until the program is held, and gives its workbench."""

    async def wait():
        bench = await until(lambda: link_server.connections and link_server.connections[-1].bench)
        await until(lambda: bench.status is Status.PAUSED and not bench.busy)
        return bench

    return wait


async def outlast(seconds):
    """A pause that is longer than one of the program's timeouts: its length is what is tested."""
    await asyncio.wait([asyncio.Future()], timeout=seconds)


FILLS = {
    "playwright": lambda programs: programs.python(
        PLAYWRIGHT,
        """\
        page.fill("#name", "Ada")
        page.select_option("#tree", "e")
        with page.expect_navigation(timeout=4000):
            page.click("#send", timeout=4000)
        """,
    ),
    "puppeteer": lambda programs: programs.node(
        """\
        import puppeteer from 'puppeteer-core';
        const browser = await puppeteer.launch({ executablePath: process.env.BROWSER, args: ['--no-sandbox'] });
        const page = await browser.newPage();
        await page.goto(process.env.URL);
        await page.type('#name', 'Ada');
        await page.select('#tree', 'e');
        await Promise.all([page.waitForNavigation({ timeout: 4000 }), page.click('#send')]);
        await browser.close();
        """
    ),
}


@pytest.mark.parametrize("client", FILLS)
async def test_step_edit_skip_and_take_over(programs, held, site, bench, client):
    process = await programs.start(FILLS[client](programs), "--pause")
    own = await held()
    assert (own.pending.decision.operation.type, site.received("/")) == ("Navigate", [])
    await own.step()
    await own.edit(operation("Fill", own.snapshot, "Name", "Bo"))
    await own.step()
    assert own.pending.decision.operation.type == "Select"
    await own.skip()
    assert own.pending.decision.describe() == 'Click "Place order"'
    await outlast(4.5)
    assert (await own.perform(operation("Fill", own.snapshot, "Password", "mine"))).outcome.ok
    assert site.received("/order") == []
    await own.run()
    ended = await programs.ended(process, await bench.store())
    assert (ended.status, site.received("/order")[0].form) == (
        0,
        {"name": "Bo", "password": "mine", "tree": "o"},
    )
    assert statuses(await ended.view.steps()) == ["done", "done", "skipped", "done", "done"]


ASKS = """\
    import asyncio, sys
    from openai import AsyncOpenAI

    async def main():
        client = AsyncOpenAI(timeout=1.5, max_retries=0)
        ask = lambda: client.chat.completions.create(model="gpt-4.1", messages=[{"role": "user", "content": "Which?"}])
        if sys.argv[1] == "retries":  # It gives up by a clock that we cannot stop.
            first = asyncio.ensure_future(ask())
            await asyncio.to_thread(sys.stdin.readline)
            first.cancel()
            await asyncio.wait([first])
            print("again", flush=True)
        print((await asyncio.wait_for(ask(), 3)).choices[0].message.content)

    (__import__("uvloop") if sys.argv[1] == "uvloop" else asyncio).run(main())
"""


@pytest.mark.parametrize("how", ["waits", "retries", "uvloop"])
async def test_a_reply_is_held_edited_and_bought_once(programs, model, held, bench, how):
    model.script.append("The oak")
    bench.breakpoints.put(w.Breakpoint(on="reply", value="oak"))
    process = await programs.start(
        [SDKS_PYTHON, programs.write("agent.py", ASKS), how], stdin=asyncio.subprocess.PIPE
    )
    own = await held()
    assert own.held_reply.answer == "The oak"
    if how == "retries":
        process.stdin.write(b"\n")
        assert await process.stdout.readline() == b"again\n"
    await outlast(0.5 if how == "retries" else 3.5)
    await own.edit_reply("The elm")
    await own.run()
    ended = await programs.ended(process, await bench.store())
    (call,) = await ended.view.calls(await ended.view.step(1))
    assert (ended.status, ended.stdout, len(model.requests)) == (0, "The elm\n", 1)
    assert (call.first_answer, json.loads(call.reply)["choices"][0]["message"]["content"]) == (
        "The oak",
        "The elm",
    )


async def test_stop_ends_the_program_and_its_held_action_never_runs(programs, held, bench, site):
    bench.breakpoints.put(w.Breakpoint(on="form"))
    process = await programs.start(
        programs.python(PLAYWRIGHT, "print('ready', flush=True); page.click('#send')")
    )
    own, family = await held(), await family_of(process)
    await own.stop()
    await all_gone(family)
    ended = await programs.ended(process, await bench.store())
    assert (ended.status, "The person stopped this run" in ended.stderr, site.received("/order")) == (
        1,
        True,
        [],
    )


async def test_a_window_that_dies_leaves_nothing_behind(programs, cdp_url):
    async with window_process(cdp_url) as window:
        process = await programs.start(programs.python(PLAYWRIGHT, "page.fill('#name', 'Ada')\n", WAITS))
        family = await family_of(process)
        window.kill()
        await all_gone(family)
    ended = await programs.ended(process)
    assert (ended.status, "window has closed" in ended.stderr) == (1, True)
    assert (await ended.view.step(1)).outcome.ok


@pytest.mark.parametrize("moment", ["held", "between calls"])
async def test_a_pop_up_that_the_person_left_open_does_not_get_the_programs_step(
    programs, held, link_server, site, bench, moment
):
    site.page("<button id=send>Close help</button>", "/help", title="Help")
    url = site.page("<a href=/help target=_blank>Help</a><button id=send>Send</button>", "/ask", title="Ask")
    command = programs.python(PLAYWRIGHT, 'input(); page.click("#send")')
    process = await programs.start(command, "--pause", stdin=asyncio.subprocess.PIPE, URL=url)
    own = await held()
    stepping = asyncio.ensure_future(own.step())
    if moment == "held":
        process.stdin.write(b"\n")
        await stepping
    else:
        await until(lambda: own.external_agent.steps and own.external_agent.steps[0].outcome)
    await own.take_over()
    await stepping
    await own.perform(operation("Click", own.snapshot, "Help"))
    if moment != "held":
        process.stdin.write(b"\n")
        follower, holding = link_server.connections[-1].agent_session.program_recorder, None
        while not (holding := await follower.next_hold_state(holding)).is_held:
            pass
    await own.perform(w.BrowserOperation(type="WaitFor", value="#send"))
    await own.run()
    ended = await programs.ended(process, await bench.store())
    *_, waited, switch, click = steps = await ended.view.steps()
    assert (ended.status, statuses(steps)) == (0, ["done"] * 5)
    assert [step.after.title for step in (waited, switch, click)] == ["Help", "Ask", "Ask"]
    assert (switch.decision.operation.type, click.decision.describe()) == ("SwitchTab", 'Click "Send"')
