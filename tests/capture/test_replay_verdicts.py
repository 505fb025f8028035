"""A replay is the same as recorded, or says where it is not."""

import asyncio
import json
import re

import pytest

import webtools_gui as w
from tests.support.agent_runs import agent_run
from tests.support.outside import until
from tests.support.programs import PLAYWRIGHT
from webtools_gui.agent.events import Status
from webtools_gui.capture.recording.replay_check import Expected, ReplayCheck, actions_in
from webtools_gui.model.run import Outcome, StepStatus

PASSWORD = "hunter2-Zq"
SHOP = """{}<p>Elm: ${}, added 2 minutes ago</p><form method=post action=/order>
<label>Password <input name=password type=password></label>
<button name=do value=buy>{}</button><button name=do value=return>Return</button></form>"""
AGENT = """\
    import json, re, httpx2
    for turn in range(2):
        messages = [{"role": "user", "content": f"Task: Buy an elm\\nTurn {turn}\\n" + page.aria_snapshot(mode="ai")}]
        reply = httpx2.post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json={"model": "m", "messages": messages}, timeout=60)
        said = json.loads(reply.json()["choices"][0]["message"]["content"])
        element = page.get_by_role((found := re.search(rf'(\\w+) "(\\w+)".*ref={said["ref"]}]', messages[0]["content"]))[1], name=found[2])
        if said["action"] == "fill":
            element.fill(said["text"])
        else:
            (page.get_by_text("Return") if os.environ.get("BUG") else element).click()
    print("success")
"""


def says(action, name, **more):
    return lambda prompt: {"action": action, "ref": re.search(rf'"{name}".*?ref=(\w+)', prompt)[1], **more}


@pytest.fixture
async def recorded(programs, model, site):
    """The command, whose run is `run1`."""
    programs.env["URL"] = site.page(SHOP.format("", 5, "Buy"), "/shop")
    model.script += [says("fill", "Password", text=PASSWORD), says("click", "Buy")]
    first = await programs.run(command := programs.python(PLAYWRIGHT, AGENT))
    assert (first.status, first.view.run.goal) == (0, "Buy an elm")
    site.requests.clear()
    return command


def orders(site):
    return [request.form["do"] for request in site.received("/order")]


async def test_a_replay_follows_new_numbers_and_stops_where_it_differs(programs, site, recorded):
    unready = await programs.run(recorded, "--replay", "run1")
    assert (unready.status, unready.view, site.requests) == (1, None, [])
    assert "set WEBTOOLS_SECRET_PASSWORD" in unready.stderr
    programs.env["WEBTOOLS_SECRET_PASSWORD"] = PASSWORD

    site.page(SHOP.format("<hr><hr>", 5, "Buy").replace("2 minutes", "an hour"), "/shop")
    same = await programs.run(recorded, "--replay", "run1")
    assert (same.status, orders(site)) == (0, ["buy"])
    assert same.stderr.endswith("replay: the same as recorded.\n")

    wrong = await programs.run(recorded, "--replay", "run1", BUG="1")
    assert (wrong.status, wrong.stdout, orders(site)) == (1, "", ["buy"])
    assert (
        'step 3: the program was about to Click "Return", where the recording has Click "Buy"' in wrong.stderr
    )
    assert wrong.view.run.replay.divergence.step == 3

    site.page(SHOP.format("", 9, "Buy"), "/shop")
    dearer = await programs.run(recorded, "--replay", "run1")
    assert (dearer.status, orders(site)) == (1, ["buy"])
    assert 'diverged at step 2: the page no longer has "Elm: $5' in dearer.stderr

    going = await programs.run(recorded, "--replay", "run1", "--keep-going")
    assert (going.status, going.stdout, orders(site)) == (1, "success\n", ["buy", "buy"])
    assert going.view.run.replay.divergence.step == 2


async def test_a_fork_holds_at_its_reply_where_the_model_can_be_asked(
    programs, site, model, recorded, link_server, bench
):
    async def held(other_than=None):
        shown = await until(lambda: link_server.connections and link_server.connections[-1].bench)
        await until(
            lambda: (
                shown.status is Status.PAUSED
                and not shown.busy
                and shown.held_reply not in (None, other_than)
            )
        )
        return shown

    site.page(SHOP.format("<hr>", 9, "Buy"), "/shop")
    bench.breakpoints.put(w.Breakpoint(on="step", value="2"))
    process = await programs.start(
        recorded, "--replay", "run1", "--fork", "2", WEBTOOLS_SECRET_PASSWORD=PASSWORD
    )
    ending = asyncio.ensure_future(programs.ended(process, await bench.store()))
    shown = await held()
    first = shown.held_reply
    assert json.loads(first.answer)["action"] == "fill"  # The breakpoint's.
    running = asyncio.ensure_future(shown.run())
    await held(first)
    second = shown.held_reply
    assert (json.loads(second.answer)["action"], len(model.requests)) == ("click", 2)
    await running

    model.script.append(says("click", "Return"))
    await shown.ask_again()
    await held(second)
    await shown.run()
    ended = await ending
    assert (ended.status, orders(site), ended.view.run.forked_at) == (0, ["return"], 3)
    assert "the same as recorded before step 3" in ended.stderr


async def test_actions_are_checked_against_any_one_of_the_recorded_runs():
    steps, other = await agent_run("playwright-mcp").steps(), await agent_run("stagehand").steps()

    def verdict(live, **how):
        check = ReplayCheck(Expected(runs=(actions_in(other[:1]), actions_in(steps)), **how))
        check.at_end(live)
        return str(check.divergence)

    failed = steps[3].model_copy(update={"outcome": Outcome(status=StepStatus.FAILED, error="Timeout")})
    assert verdict(steps) == verdict(await agent_run("browser-use").steps()) == "None"
    assert verdict(steps[:5]).startswith('diverged at step 6: the program ended before Fill "Name:"')
    assert verdict([*steps[:3], failed]) == 'diverged at step 4: Click "Log in" failed: Timeout'
    assert verdict([*steps, steps[3]]).endswith("where the recording had ended")
    assert verdict([*steps, steps[3]], goes_live=True) == "None"


@pytest.mark.parametrize(
    ("selector", "is_offline", "diverges"),
    [("input.title", True, False), ("input.title", False, True), ("input:nth-of-type(2)", True, True)],
)
async def test_offline_a_field_is_known_by_its_selector_whatever_is_drawn_near_it(
    selector, is_offline, diverges
):
    step = (await agent_run("playwright-mcp").steps())[1]

    def fill(near):
        target = {
            "Locators": [{"Kind": "Css", "Value": selector}],
            "Fingerprint": {"Tag": "input", "Text": near},
        }
        return w.BrowserOperation(type="Fill", element_index=1, target=target, value="Oaks")

    def filled(near):
        return [step.model_copy(update={"decision": w.Act(operation=fill(near))})]

    expected = Expected(runs=(actions_in(filled("Draft")),), is_offline=is_offline)
    assert ReplayCheck(expected).before([], fill("Seeds")) == diverges
    (check := ReplayCheck(expected)).at_end(filled("Seeds"))
    assert bool(check.divergence) == diverges


async def test_a_replay_goes_past_a_hover_which_is_heard_of_only_with_the_next_action(programs, site):
    source = """\
        import puppeteer from 'puppeteer-core';
        const browser = await puppeteer.launch({ executablePath: process.env.BROWSER, args: ['--no-sandbox'] });
        const page = await browser.newPage();
        await page.goto(process.env.URL);
        await page.hover('#name');
        await Promise.all([page.waitForNavigation(), page.click('#send')]);
        await browser.close();
    """
    first = await programs.run(command := programs.node(source))
    assert (await first.steps())[1:3] == ['Hover "Name"', 'Click "Place order"']
    again = await programs.run(command, "--replay", "run1", "--time-limit", "60")
    assert (again.status, len(site.received("/order"))) == (0, 2)
    assert again.stderr.endswith("replay: the same as recorded.\n")
