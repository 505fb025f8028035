"""Each agent and each test of one command is a run of its own, under one parent."""

import asyncio
import sys

import pytest

import webtools_gui as w
from tests.support.programs import AGENTS, DEBUG, OTHER_PYTHON
from webtools_gui.exchange.opening import open_file

NAMES = ("Ada", "Bob", "Cy")
PASSWORD = "hunter2-Zq"


async def members_of(view):
    return [await w.RunView.open(view.reader, each) for each in view.run.members]


async def described(view):
    return [step.decision.describe() for step in await view.steps()]


async def check_agents(ended, site):
    members = await members_of(ended.view)
    assert (ended.status, [each.run.name for each in members]) == (0, ["Agent 1", "Agent 2", "Agent 3"])
    names = []
    for view in members:
        _, filling, sending = steps = (await view.steps())[:3]
        names.append(name := filling.decision.operation.value)
        assert (await described(view))[1:] == [f'Fill "Name" with "{name}"', 'Click "Place order"']
        assert all(step.outcome.ok for step in steps) and not view.run.warnings
        for step in (filling, sending):
            [call] = await view.calls(step)
            assert f"I am {name}" in call.prompt.parts[0].text
        assert len((await view.snapshot(sending.after)).tabs) == 1
        assert [each.method for each in (await view.activity(sending)).requests].count("POST") == 1
    assert sorted(names) == sorted(each.form["name"] for each in site.received("/order")) == list(NAMES)
    [stop] = await ended.view.steps()
    assert "all done" in (await ended.view.program_call(stop)).output


async def test_agents_in_one_python_process(programs, site, model):
    model.script += ["go on"] * 6
    source = f"""\
        import asyncio, os, openai
        from playwright.async_api import async_playwright
        client = openai.AsyncOpenAI()
        async def agent(page, name):
            ask = lambda: client.chat.completions.create(model="m", messages=[dict(role="user", content="I am " + name)])
            await page.goto(os.environ["URL"])
            await asyncio.wait_for(ask(), 60)
            await asyncio.wait_for(page.fill("#name", name), 60)
            await ask()
            await page.click("#send")
        async def main():
            async with async_playwright() as playwright:
                browser = await playwright.chromium.launch(executable_path=os.environ["BROWSER"])
                pages = [await browser.new_page() for _ in range(3)]
                await asyncio.gather(*map(agent, pages, {NAMES}))
                print("all done")
        asyncio.run(main())
    """
    await check_agents(await programs.run([OTHER_PYTHON, programs.write("agent.py", source)]), site)


async def test_agents_in_one_node_process(programs, site, model):
    model.script += ["go on"] * 6
    source = f"""\
        import {{ chromium }} from 'playwright-core';
        import OpenAI from 'openai';
        const client = new OpenAI(), browser = await chromium.launch({{ executablePath: process.env.BROWSER }});
        await Promise.all({list(NAMES)}.map(async (name) => {{
          const ask = () => client.chat.completions.create({{ model: 'm', messages: [{{ role: 'user', content: 'I am ' + name }}] }});
          const page = await browser.newPage();
          await page.goto(process.env.URL);
          await ask();
          await page.fill('#name', name);
          await ask();
          await page.click('#send');
        }}));
        console.log('all done');
        await browser.close();
    """
    await check_agents(await programs.run(programs.node(source)), site)


PYTEST = """\
    import os, pytest
    from playwright.sync_api import expect, sync_playwright
    @pytest.fixture(scope="session")
    def browser():
        with sync_playwright() as playwright:
            yield playwright.chromium.launch(executable_path=os.environ["BROWSER"])
    @pytest.fixture
    def page(browser):
        with browser.new_context() as context:
            (page := context.new_page()).goto(os.environ["URL"])
            yield page
    def test_orders(page):
        page.fill("#password", "-".join(["hunter2", "Zq"]))
        page.click("#send")
    def test_needs_no_browser():
        pass
    def test_misses(page):
        print("-".join(["hunter2", "Zq"]))
        page.click("#gone", timeout=300)
"""
PLAYWRIGHT_TEST = """\
    const { test } = require('@playwright/test');
    test.use({ launchOptions: { executablePath: process.env.BROWSER } });
    test.beforeEach(({ page }) => page.goto(process.env.URL));
    test('test_orders', async ({ page }) => {
      await page.fill('#password', ['hunter2', 'Zq'].join('-'));
      await page.click('#send');
    });
    test('test_misses', async ({ page }) => {
      console.log(['hunter2', 'Zq'].join('-'));
      await page.click('#gone', { timeout: 300 });
    });
"""


@pytest.mark.parametrize("runner", ["pytest", "pytest -n 2", "playwright"])
async def test_each_test_is_named_and_judged(programs, runner):
    if runner == "playwright":
        (programs.folder / "node_modules").unlink()
        (programs.folder / "node_modules").symlink_to(AGENTS / "earlier" / "node_modules")
        command = ["node_modules/.bin/playwright", "test", programs.write("shop.spec.js", PLAYWRIGHT_TEST)]
    else:
        command = [
            sys.executable,
            "-m",
            *runner.split(),
            "-p",
            "no:pytest-qt",
            programs.write("test_shop.py", PYTEST),
        ]
    ended = await programs.run(command, "--record", "all.webtools")
    assert ended.status == 1 and "They are in 2 runs" in ended.stderr
    assert PASSWORD in ended.stdout and PASSWORD not in await ended.stored_text()
    with await open_file(programs.folder / "all.webtools") as file:
        for parent in (ended.view, await w.RunView.open(file.reader, file.run_id)):
            missed, ordered = sorted(await members_of(parent), key=lambda view: view.run.name)
            assert missed.run.name.endswith("test_misses") and ordered.run.name.endswith("test_orders")
            assert [each.run.verdict.judgement for each in (missed, ordered)] == ["failed", "passed"]
            assert "Timeout 300ms" in missed.run.verdict.reason
            assert (await described(ordered))[1:3] == [
                'Fill "Password" with "{{secret:PASSWORD}}"',
                'Click "Place order"',
            ]
            assert [step.outcome.ok for step in await missed.steps()][:2] == [True, False]
            assert (await ordered.snapshot((await ordered.step(3)).after)).title == "Thanks"
    if runner == "pytest":
        assert "all.webtools/2 test_shop.py::test_misses: 2 steps (Failed, by its test" in await command_says(
            programs, "show", "all.webtools"
        )
        assert "#send" in await command_says(programs, "export", "all.webtools/1", "--to", "pytest")
        assert "holds 2 runs" in await command_says(programs, "export", "all.webtools", "--to", "pytest")


async def test_a_skipped_test_has_not_passed(programs):
    source = PYTEST.partition("    def test_orders")[0] + "    def test_later(page):\n        pytest.skip()\n"
    command = [sys.executable, "-m", "pytest", "-p", "no:pytest-qt", programs.write("test_shop.py", source)]
    ended = await programs.run(command, "--record", "all.webtools")
    assert (ended.status, ended.view.run.verdict.judgement) == (0, "skipped")
    assert "Skipped, by its test" in await command_says(programs, "show", "all.webtools")


async def test_a_skipped_test_of_pytest_says_why(programs):
    source = """\
    def test_off(page):
        pytest.skip("It is off")
    @pytest.mark.xfail(reason="known")
    def test_known(page):
        assert False
    """
    test = programs.write("test_shop.py", PYTEST.partition("    def test_orders")[0], source)
    ended = await programs.run([sys.executable, "-m", "pytest", "-p", "no:pytest-qt", test])
    reasons = [each.run.verdict.reason for each in await members_of(ended.view)]
    assert reasons == ["It is off", "It failed as expected: known"]


async def test_a_skipped_test_of_playwright_says_why(programs):
    (programs.folder / "node_modules").unlink()
    (programs.folder / "node_modules").symlink_to(AGENTS / "earlier" / "node_modules")
    source = PLAYWRIGHT_TEST.partition("    test('")[0], "test('off', () => test.skip(true, 'It is off'));"
    ended = await programs.run(["node_modules/.bin/playwright", "test", programs.write("a.spec.js", *source)])
    assert (ended.view.run.verdict.judgement, ended.view.run.verdict.reason) == ("skipped", "It is off")


async def command_says(programs, *words):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *DEBUG[:-1], *words, cwd=programs.folder, stdout=pipe, stderr=asyncio.subprocess.STDOUT
    )
    return (await process.communicate())[0].decode()


async def test_a_single_test_is_the_commands_run(programs):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:pytest-qt",
        "-k",
        "orders",
        programs.write("test_shop.py", PYTEST),
    ]
    run = (await programs.run(command)).view.run
    assert (run.name, run.verdict.judgement, run.members, run.exit_status) == (
        "test_shop.py::test_orders",
        "passed",
        (),
        0,
    )
