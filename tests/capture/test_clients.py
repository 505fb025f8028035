"""Each kind of client, with its real package, gives ordinary steps."""

import asyncio
import json
import os
import re
import shutil
import sys
import textwrap

import pytest

import webtools_gui as w
from tests.support.programs import KEY, OTHER_AGENTS, OTHER_PYTHON, PLAYWRIGHT
from webtools_gui.exchange.exporters import export
from webtools_gui.exchange.sequences import load_sequence
from webtools_gui.sequencer.replay import Replay

PASSWORD = "hunter2-Zq"
ORDERING = [
    'Fill "Name" with "Ada"',
    'Fill "Password" with "{{secret:PASSWORD}}"',
    'Select "Tree" with "Elm"',
    'Click "Place order"',
]
ORDER = {"name": "Ada", "password": PASSWORD, "tree": "e"}


async def check_order(ended, site, times=1):
    assert ended.status == 0
    steps = await ended.view.steps()
    assert [
        each for each in await ended.steps() if not each.startswith(("Navigate", "Expect", "Stop"))
    ] == ORDERING
    assert all(step.outcome.ok and step.before and step.after for step in steps)
    assert [request.form for request in site.received("/order")] == [ORDER] * times
    click = next(step for step in steps if step.decision.describe() == ORDERING[-1])
    assert (click.before.title, click.after.title, bool(click.after.screenshot)) == ("Order", "Thanks", True)
    assert [each.method for each in (await ended.view.activity(click)).requests][:1] == ["POST"]
    assert "SentData" in click.outcome.effects
    text = await ended.stored_text()
    assert PASSWORD not in text and KEY not in text
    return click


@pytest.mark.parametrize("python", [sys.executable, OTHER_PYTHON], ids=["ours", "a year earlier"])
async def test_playwright_for_python(programs, site, python):
    source = f"""\
        print("about to type {PASSWORD}")
        page.get_by_label("Name").press_sequentially("Ada")
        page.query_selector("#password").fill("{PASSWORD}")
        page.select_option("#tree", "e")
        print(page.title(), page.locator("h1").inner_text())
        page.get_by_role("button", name="Place").click()
        print("ordered", file=sys.stderr)
        browser.close()
    """
    ended = await programs.run([python, programs.write("agent.py", PLAYWRIGHT, source)])
    click = await check_order(ended, site)
    assert ended.stdout == f"about to type {PASSWORD}\nOrder Order\n"
    call = await ended.view.program_call(click)
    assert (call.locator, call.line, call.output) == ('get_by_role("button", name="Place")', 12, "ordered\n")
    assert call.code[call.line - call.first_line].endswith('name="Place").click()')
    assert (await ended.view.activity(await ended.view.step(1))).console[0].text == "form ready"
    assert [hit.step for hit in await w.search_run(ended.view, "ordered") if hit.place == "program"] == [5]
    assert await w.diagnose(ended.view) == []


@pytest.mark.parametrize("start", [["-m", "shopper.agent"], ["shop"]], ids=["module", "console script"])
async def test_an_installed_program_has_its_lines(programs, tmp_path, start):
    package = tmp_path / "site-packages" / "shopper"
    package.mkdir(parents=True)
    script = programs.write("agent.py", PLAYWRIGHT, 'page.get_by_label("Name").fill("Ada")')
    body = textwrap.indent((tmp_path / script).read_text(), "    ")
    (package / "agent.py").write_text(f"def main():\n{body}\nif __name__ == '__main__': main()")
    (tmp_path / "shop").write_text("from shopper.agent import main\nmain()")
    programs.env["PYTHONPATH"] = str(package.parent)
    ended = await programs.run([sys.executable, *start])
    call = await ended.view.program_call(await ended.view.step(2))
    assert (call.locator, call.file) == ('get_by_label("Name")', str(package / "agent.py"))


async def test_a_snapshots_refs_are_resolved_to_their_elements(programs, site):
    source = f"""\
        import re
        seen = page.aria_snapshot(mode="ai")
        at = lambda name: page.locator("aria-ref=" + re.search(rf'"{{name}}".*?ref=(\\w+)', seen)[1])
        at("Name").fill("Ada")
        at("Password").fill("{PASSWORD}")
        at("Tree").select_option("e")
        expect(at("Name")).to_have_value("Ada")
        expect(at("Order")).to_be_visible()
        at("Place order").click()
        browser.close()
    """
    ended = await programs.run(programs.python(PLAYWRIGHT, source))
    assert "aria-ref=" in (await ended.view.program_call(await check_order(ended, site))).locator
    script = export(await load_sequence(ended.view.reader, "run1"), "playwright-python").text
    assert "aria-ref" not in script and "nth-child" not in script
    assert 'expect(page.get_by_text("Order", exact=True)).to_be_visible()' in script


async def test_async_playwright_under_pytest_with_a_persistent_profile(programs, site):
    source = f"""\
        import asyncio, os
        from playwright.async_api import async_playwright

        async def order():
            async with async_playwright() as playwright:
                context = await playwright.chromium.launch_persistent_context("profile", executable_path=os.environ["BROWSER"])
                page = await context.new_page()
                await page.goto(os.environ["URL"])
                await page.focus("#name")
                for key in "Ada":
                    await page.keyboard.press(key)
                await page.fill("#password", "{PASSWORD}")
                await page.select_option("#tree", label="Elm")
                async with page.expect_navigation():
                    await page.evaluate("document.querySelector('#send').click()")
                await context.close()

        def test_order():
            asyncio.run(order())
    """
    test = programs.write("test_order.py", source)
    ended = await programs.run(
        [sys.executable, "-m", "pytest", "-q", test], PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"
    )
    assert (ended.status, (await ended.steps())[1:]) == (0, ORDERING)
    assert "1 passed" in ended.stdout and [each.form for each in site.received("/order")] == [ORDER]


async def test_playwright_for_node_that_connects(programs, site, cdp_url):
    source = f"""\
        import {{ chromium }} from 'playwright-core';
        const browser = await chromium.connectOverCDP('{cdp_url}');
        const page = await (await browser.newContext()).newPage();
        await page.goto(process.env.URL);
        await page.getByLabel('Name').fill('Ada');
        await page.getByLabel('Password').fill('{PASSWORD}');
        await page.getByLabel('Tree').selectOption('Elm');
        await page.getByRole('button', {{ name: 'Place order', exact: true }}).click();
        await browser.close();
    """
    ended = await programs.run(programs.node(source))
    call = await ended.view.program_call(await check_order(ended, site))
    assert (call.locator, call.line) == ('getByRole("button", { name: "Place order", exact: true })', 8)


PUPPETEER_ORDERS = f"""
    const page = await browser.newPage();
    await page.goto(process.env.URL);
    await page.type('#name', 'Ada');
    await page.locator('#password').fill('{PASSWORD}');
    await page.select('#tree', 'e');
    await Promise.all([page.waitForNavigation(), page.click('#send')]);
    console.log(await page.title());
"""


@pytest.mark.parametrize("pipe", ["false", "true"], ids=["socket", "pipe"])
async def test_puppeteer(programs, site, pipe):
    launch = f"{{ executablePath: process.env.BROWSER, args: ['--no-sandbox'], pipe: {pipe} }}"
    source = f"import puppeteer from 'puppeteer-core'; const browser = await puppeteer.launch({launch});"
    ended = await programs.run(programs.node(f"{source}{PUPPETEER_ORDERS}await browser.close();"))
    await check_order(ended, site)
    assert ended.stdout == "Thanks\n"


async def test_listening_serves_a_program_that_we_do_not_start(programs, site):
    listening = await programs.start([], "--listen", "--no-window", WEBTOOLS_BROWSER=programs.env["BROWSER"])
    address = (await listening.stdout.readline()).decode().strip().removeprefix("CDP_URL=")
    source = f"import puppeteer from 'puppeteer-core'; const browser = await puppeteer.connect({{ browserWSEndpoint: '{address}' }});"
    command = programs.node(
        f"{source}{PUPPETEER_ORDERS}await browser.disconnect();".replace("process.env.URL", repr(site.url))
    )
    assert await (await asyncio.create_subprocess_exec(*command, cwd=programs.folder)).wait() == 0
    listening.terminate()
    await check_order(await programs.ended(listening), site)


async def test_selenium(programs, site, browser_path):
    source = f"""\
        import os
        from selenium import webdriver
        from selenium.webdriver.support.ui import Select

        options = webdriver.ChromeOptions()
        options.binary_location = {browser_path!r}
        for flag in ("--headless", "--no-sandbox", "--disable-background-networking"):
            options.add_argument(flag)
        driver = webdriver.Chrome(options, webdriver.ChromeService({shutil.which("chromedriver")!r}))
        driver.get(os.environ["URL"])
        driver.find_element("id", "name").clear()
        driver.find_element("id", "name").send_keys("Ada")
        driver.find_element("id", "password").send_keys("{PASSWORD}")
        Select(driver.find_element("id", "tree")).select_by_visible_text("Elm")
        webdriver.ActionChains(driver).click(driver.find_element("id", "send")).perform()
        driver.implicitly_wait(30)
        driver.find_element("link text", "Again")
        driver.quit()
    """
    command = [OTHER_AGENTS / "python" / "bin" / "python", programs.write("agent.py", source)]
    await check_order(await programs.run(command, SE_OFFLINE="true", SE_AVOID_STATS="true"), site)


async def test_an_mcp_server_that_the_agent_starts(programs, site):
    server = [
        str(OTHER_AGENTS / "node_modules" / "@playwright" / "mcp" / "cli.js"),
        "--headless",
        "--isolated",
    ]
    source = f"""\
        import asyncio, os, re
        from mcp import ClientSession, StdioServerParameters, stdio_client

        async def main():
            server = StdioServerParameters(command="node", args=[*{server}, "--no-sandbox", "--executable-path", os.environ["BROWSER"]])
            async with stdio_client(server) as streams, ClientSession(*streams) as session:
                await session.initialize()
                await session.call_tool("browser_navigate", {{"url": os.environ["URL"]}})
                page = (await session.call_tool("browser_snapshot", {{}})).content[0].text
                at = lambda name: {{"target": re.search(rf'"{{name}}".*?ref=(\\w+)', page)[1]}}
                await session.call_tool("browser_type", at("Name") | {{"text": "Ada"}})
                await session.call_tool("browser_type", at("Password") | {{"text": "{PASSWORD}"}})
                await session.call_tool("browser_select_option", at("Tree") | {{"values": ["Elm"]}})
                await session.call_tool("browser_click", at("Place order"))
                await session.call_tool("browser_close", {{}})

        asyncio.run(main())
    """
    await check_order(await programs.run(programs.python(source)), site)


async def test_a_client_on_a_pages_own_socket(programs, site, cdp_url):
    source = f"""\
        import {{ createRequire }} from 'node:module';
        const CDP = createRequire({str(OTHER_AGENTS / "package.json")!r})('chrome-remote-interface');
        const at = {{ host: '127.0.0.1', port: {cdp_url.rpartition(":")[2].partition("/")[0]} }};
        const target = await CDP.New(at);
        const client = await CDP({{ ...at, target }});
        await client.Page.enable();
        await Promise.all([client.Page.loadEventFired(), client.Page.navigate({{ url: process.env.URL }})]);
        await client.Runtime.evaluate({{ expression: 'document.querySelector("#name").focus()' }});
        await client.Input.insertText({{ text: 'Ada' }});
        await client.close();
    """
    ended = await programs.run(programs.node(source))
    assert (ended.status, (await ended.steps())[1:]) == (0, ORDERING[:1])


async def test_a_run_says_so_if_its_browser_could_not_be_followed(programs):
    script = '"$BROWSER" --headless --no-sandbox --remote-debugging-port=0 about:blank & read -r _; kill $!'
    process = await programs.start(["sh", "-c", script], "--no-window", stdin=asyncio.subprocess.PIPE)
    while b"DevTools listening" not in await process.stderr.readline():
        pass
    await asyncio.wait(
        [asyncio.ensure_future(process.wait())], timeout=1.5
    )  # Processes are looked at twice a second.
    (warning,) = (await programs.ended(process, given=b"\n")).view.run.warnings
    assert warning.startswith("A browser ran, but WebTools saw no action in it")


async def test_stagehand(programs, site, browser_path):
    source = f"""\
        import {{ Stagehand }} from '@browserbasehq/stagehand';
        const localBrowserLaunchOptions = {{ executablePath: process.env.BROWSER, headless: true, args: ['--no-sandbox'] }};
        const stagehand = new Stagehand({{ env: 'LOCAL', verbose: 0, localBrowserLaunchOptions }});
        await stagehand.init();
        const page = stagehand.context.pages()[0];
        await page.goto(process.env.URL);
        await page.locator('#name').fill('Ada');
        await page.locator('#password').type('{PASSWORD}');
        await page.locator('#tree').selectOption('Elm');
        await page.locator('#send').click();
        await page.waitForSelector('a');
        await page.goto(process.env.URL);
        await stagehand.close();
    """
    await check_order(await programs.run(programs.node(source)), site)


BROWSER_USE = f"""\
    import asyncio, os
    from browser_use import Agent, Browser, ChatOpenAI

    async def main():
        browser = Browser(executable_path=os.environ["BROWSER"], headless=True, chromium_sandbox=False, enable_default_extensions=False)
        task = "Order an Elm for Ada, whose secret is {PASSWORD}, at " + os.environ["URL"]
        history = await Agent(task=task, llm=ChatOpenAI(model="gpt-4.1"), browser=browser, use_judge=False).run(max_steps=5)
        print(history.final_result())

    asyncio.run(main())
"""
QUIET = {
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
}


def says(*actions):
    def answer(prompt):
        def index(words):
            return int(re.findall(rf"\[(\d+)\]<[^\n]*(?:id|type)={words}", prompt)[-1])

        chosen = [
            {name: {k: index(v) if k == "index" else v for k, v in how.items()}} for name, how in actions
        ]
        return json.dumps(
            {"thinking": "", "evaluation_previous_goal": "", "memory": "", "next_goal": "", "action": chosen}
        )

    return answer


async def test_a_browser_use_run_replays_with_no_model_and_becomes_a_script(programs, site, model):
    typing = [
        ("input", {"index": name, "text": text}) for name, text in (("name", "Ada"), ("password", PASSWORD))
    ]
    choosing = ("select_dropdown", {"index": "tree", "text": "Elm"}), ("click", {"index": "send"})
    model.script += [says(*typing), says(*choosing), says(("done", {"text": "Ordered", "success": True}))]
    command = [OTHER_PYTHON, programs.write("agent.py", BROWSER_USE)]
    ended = await programs.run(command, **QUIET)
    await check_order(ended, site)
    assert [len(step.calls) for step in await ended.view.steps()] == [0, 1, 0, 1, 0, 1]
    assert (ended.view.run.usage.tokens, ended.view.run.usage.cost > 0) == (360, True)

    again = await programs.run(command, "--replay", "run1", **QUIET)
    await check_order(again, site, times=2)
    # Its count of the page's nodes really varies, and may be told. Its tab's id is no difference.
    assert (len(model.requests), "Current tab" in again.stderr, again.view.run.usage.cost) == (3, False, 0)

    script = export(await load_sequence(ended.view.reader, "run1"), "playwright-python")
    env = {"WEBTOOLS_SECRET_PASSWORD": PASSWORD, "WEBTOOLS_BROWSER": programs.env["BROWSER"]}
    running = await asyncio.create_subprocess_exec(
        *programs.python(script.text), cwd=programs.folder, env=os.environ | env
    )
    assert (await running.wait(), script.problems, site.received("/order")[2].form) == (0, (), ORDER)


BOARD = """<canvas width=300 height=100 style="display: block"></canvas><button>Menu</button><script>
for (const type of ['mousedown', 'mouseup', 'dblclick', 'contextmenu']) document.addEventListener(type, (event) =>
  navigator.sendBeacon(`/echo?text=${type} ${event.target.localName} ${event.target.localName === 'canvas' ? event.offsetX : ''}`));
</script>"""
POINTING = {
    "playwright": """\
        page.mouse.move(30, 30); page.mouse.down(); page.mouse.move(200, 40, steps=2); page.mouse.up()
        page.get_by_text("Menu").dblclick()
        page.get_by_text("Menu").click(button="right")
        page.reload()
        browser.close()
    """,
    "puppeteer": """\
        import puppeteer from 'puppeteer-core';
        const browser = await puppeteer.launch({ executablePath: process.env.BROWSER, args: ['--no-sandbox'] });
        const page = await browser.newPage();
        await page.goto(process.env.URL);
        await page.mouse.move(30, 30); await page.mouse.down(); await page.mouse.move(200, 40, { steps: 2 }); await page.mouse.up();
        await page.click('button', { count: 2 });
        await page.click('button', { button: 'right' });
        await page.reload();
        await browser.close();
    """,
}


@pytest.mark.parametrize("client", POINTING)
async def test_drags_and_other_clicks_are_recorded_and_replay(programs, site, bench, client):
    command = (
        programs.node(POINTING[client])
        if client == "puppeteer"
        else programs.python(PLAYWRIGHT, POINTING[client])
    )
    ended = await programs.run(command, URL=site.page(BOARD, "/board"))
    operations = [step.decision.operation for step in await ended.view.steps()]
    drag, double, right, reload = [each for each in operations[1:] if each.type != "Hover"]
    assert (drag.type, drag.point, drag.to.point, reload.type) == ("Drag", (30, 30), (200, 40), "Reload")
    assert [double.describe(), right.describe()] == ['Click "Menu" (2 clicks)', 'Click "Menu" (right button)']
    site.requests.clear()
    site.page(f"<p>Moved down</p>{BOARD}", "/board")
    replay = Replay(bench, await load_sequence(ended.view.reader, "run1"))
    await replay.start()
    await replay.run()
    assert replay.succeeded and {"mousedown canvas 22", "mouseup canvas 192"} <= {
        each.query["text"] for each in site.received("/echo")
    }


@pytest.mark.parametrize("store", ["file://{}/runs", "sqlite:///{}/runs/runs.db"])
async def test_a_password_in_the_source_is_in_no_byte_of_the_store_once_it_is_typed(programs, store):
    source = f"""\
        print("opened", flush=True)
        page.fill("#name", "Ada")
        print("named", flush=True)
        page.locator("#password").press_sequentially("{PASSWORD}")
    """
    (folder := programs.folder / "runs").mkdir()
    ended = await programs.run(programs.python(PLAYWRIGHT, source), "--store", store.format(programs.folder))
    stored = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert ended.status == 0 and b"{{secret:PASSWORD}}" in stored
    assert PASSWORD.encode() not in stored


@pytest.mark.parametrize("client", ["Playwright", "Puppeteer"])
async def test_a_programs_own_login_is_masked_and_goes_into_its_export(programs, site, client):
    refusal = 401, {"WWW-Authenticate": 'Basic realm="staging"'}, "Who are you?"
    url = site.route(
        "/staging", lambda r: (200, {}, "In as admin") if "Authorization" in r.headers else refusal
    )
    login = json.dumps({"username": "ines", "password": PASSWORD})
    headers = json.dumps({"X-Token": "t0k3n-of-the-day", "X-Access-Level": "admin"})
    python = f"browser.new_page(http_credentials={login}, extra_http_headers={headers})"
    node = f"""import puppeteer from 'puppeteer-core';
        const browser = await puppeteer.launch({{ executablePath: process.env.BROWSER, args: ['--no-sandbox'] }});
        const page = await browser.newPage();
        await page.authenticate({login});
        await page.setExtraHTTPHeaders({headers});
        await page.goto(process.env.URL);
        await browser.close();"""
    is_python = client == "Playwright"
    command = (
        programs.python(PLAYWRIGHT.replace("browser.new_page()", python))
        if is_python
        else programs.node(node)
    )
    ended = await programs.run(command, URL=url)
    assert ended.status == 0
    stored = await ended.stored_text()
    assert "In as admin" in stored and not re.search(f"{PASSWORD}|t0k3n", stored)
    script = export(await load_sequence(ended.view.reader, ended.view.run.id), "playwright-python").text
    assert re.search(rf'let_in\(\s*page,\s*"{site.url}",\s*login=f"ines:', script)
    assert sorted(re.findall(r'setting\(\s*"WEBTOOLS_SECRET_(?:HTTP[\d_]+)?(\w+)', script)) == [
        "PASSWORD",
        "TOKEN",
    ]
    assert "x-access-level: admin" in script.lower()


async def test_headers_are_masked_and_hold_from_their_step(programs, site):
    given = """browser.new_page(extra_http_headers={"X-Api-Key": "k3y-of-the-context"})
    page.set_extra_http_headers({"Cookie": "id=s3ss10n-cookie", "Proxy-Authorization": "Basic k3y-of-proxy"})
    page.set_extra_http_headers({"X-Token": "t0k3n-replaced"})
    page.set_extra_http_headers({"x-token": "t0k3n-of-the-page", "X-Env": "staging"})
    page.goto(os.environ["URL"])
    page.set_extra_http_headers({"X-Session": "s3ss10n-later", "X-Api-Key": "k3y-of-the-page", "X-Shop": "north"})
    page.click("a")"""
    source = f"""import os
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=os.environ["BROWSER"], args=["--no-sandbox"])
    page = {given}
    browser.close()
"""
    ended = await programs.run(programs.python(source), URL=site.page("<a href=/order>On staging</a>"))
    assert ended.status == 0
    stored = await ended.stored_text()
    assert "On staging" in stored and not re.search("k3y-|t0k3n-|s3ss10n-", stored)

    def sent():
        pages = [each for each in site.requests if each.path in ("/", "/order")]
        return [
            {k.lower(): v for k, v in each.headers.items() if k.lower().startswith("x-")} for each in pages
        ]

    first = {"x-api-key": "k3y-of-the-context", "x-token": "t0k3n-of-the-page", "x-env": "staging"}
    later = {"x-api-key": "k3y-of-the-page", "x-session": "s3ss10n-later", "x-shop": "north"}
    script = export(await load_sequence(ended.view.reader, "run1"), "playwright-python").text
    env = {name: f"given-{at}" for at, name in enumerate(set(re.findall(r"WEBTOOLS_SECRET_\w+", script)))}
    running = await asyncio.create_subprocess_exec(
        *programs.python(script),
        cwd=programs.folder,
        env=os.environ | env | {"WEBTOOLS_BROWSER": programs.env["BROWSER"]},
    )
    assert (await running.wait(), sent()[:2]) == (0, [first, later])
    again, then = sent()[2:]
    assert (again.keys(), then.keys(), again["x-env"], then["x-shop"]) == (
        first.keys(),
        later.keys(),
        "staging",
        "north",
    )
    assert len({again["x-api-key"], then["x-api-key"], then["x-session"]} & set(env.values())) == 3
