"""Clients whose calls no hook sees: a Rust daemon, chromedriver, and a browser extension."""

import asyncio
import json
import os
import re
import shutil
import ssl
from urllib.parse import urlsplit

from tests.capture.test_clients import ORDER, PASSWORD, check_order
from tests.support.programs import FORM, OTHER_AGENTS
from webtools_gui.exchange.exporters import export
from webtools_gui.exchange.sequences import load_sequence

FLAGS = ["--headless", "--no-sandbox", "--disable-background-networking"]


async def check_export(programs, site, ended):
    script = export(await load_sequence(ended.view.reader, ended.view.run.id), "playwright-python")
    env = {"WEBTOOLS_SECRET_PASSWORD": PASSWORD, "WEBTOOLS_BROWSER": programs.env["BROWSER"]}
    running = await asyncio.create_subprocess_exec(
        *programs.python(script.text), cwd=programs.folder, env=os.environ | env
    )
    assert (await running.wait(), script.problems, site.received("/order")[-1].form) == (0, (), ORDER)


async def test_agent_browser(programs, site, browser_path, tmp_path_factory):
    source = f"""\
        set -e
        trap 'agent-browser close' EXIT
        agent-browser open "$URL"
        agent-browser snapshot -i
        agent-browser fill '#name' Ada
        agent-browser type '#password' {PASSWORD}
        agent-browser select '#tree' Elm
        agent-browser click '#send'
        agent-browser wait --text Again
        read until_read
    """
    env = {
        "PATH": f"{OTHER_AGENTS / 'node_modules' / '.bin'}{os.pathsep}{os.environ['PATH']}",
        "AGENT_BROWSER_EXECUTABLE_PATH": browser_path,
        "AGENT_BROWSER_SOCKET_DIR": str(tmp_path_factory.mktemp("s")),
        "AGENT_BROWSER_NO_VERSION_CHECK": "1",
        "AGENT_BROWSER_ARGS": "--no-sandbox",
    }
    command = ["sh", programs.write("agent.sh", source)]
    process = await programs.start(command, "--no-window", stdin=asyncio.subprocess.PIPE, **env)
    await programs.until_stored(process, 'Click "Place order"')
    await check_order(ended := await programs.ended(process, given=b"\n"), site)
    assert (await ended.steps())[0] == f"Navigate {programs.env['URL']}" and not ended.view.run.warnings
    await check_export(programs, site, ended)


async def test_selenium_for_node(programs, site, browser_path):
    extras = """<label><input type=checkbox id=gift> Gift</label><button id=ask onclick="prompt('Why?')">Ask</button>
    <textarea id=note aria-label=Note form=none></textarea><button id=own onclick="gift.click()">Toggle</button><iframe srcdoc="<button id=inner>Inner</button>"></iframe>
    <select id=size aria-label=Size multiple><option>S<option>L</select><a id=away href=?away>Away</a>"""
    source = f"""\
        import {{ createRequire }} from 'node:module';
        const require = createRequire({str(OTHER_AGENTS / "x")!r});
        const {{ Builder, Key, Select }} = require('selenium-webdriver'), chrome = require('selenium-webdriver/chrome');
        const driver = await new Builder().forBrowser('chrome')
          .setChromeService(new chrome.ServiceBuilder({shutil.which("chromedriver")!r}))
          .setChromeOptions(new chrome.Options().setChromeBinaryPath({browser_path!r}).addArguments(...{FLAGS})).build();
        const the = (id) => driver.findElement({{ id }});
        await driver.get(process.env.URL);
        await driver.navigate().refresh();
        await the('away').click();
        await driver.navigate().back();
        await the('gift').click();
        await the('own').sendKeys(Key.ESCAPE);
        await the('own').click();
        await the('note').sendKeys('a\\nb');
        await the('ask').click();
        await driver.switchTo().alert().sendKeys('Because');
        await driver.switchTo().alert().accept();
        await driver.switchTo().frame(0);
        await the('inner').click();
        await driver.switchTo().defaultContent();
        await (await the('size')).findElement({{ css: ':last-child' }}).click();
        await new Select(await the('tree')).selectByVisibleText('Elm');
        await the('name').sendKeys('Adx', Key.BACK_SPACE, 'a', Key.TAB, '{PASSWORD}', Key.ENTER);
        await new Promise((resolve) => process.stdin.once('data', resolve));
        await driver.quit();
        process.exit();
    """
    env = {"URL": site.page(FORM + extras, "/more"), "SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}
    process = await programs.start(programs.node(source), "--no-window", stdin=asyncio.subprocess.PIPE, **env)
    await programs.until_stored(process, 'Press "Tab"')
    ended = await programs.ended(process, given=b"\n")
    assert (await ended.steps())[1:] == [
        "Reload",
        'Click "Away"',
        "Back",
        'Check "Gift"',
        'Press "Toggle" with "Escape"',
        'Click "Toggle"',
        'Fill "Note" with "a"',
        'Press "Enter"',
        'Fill "Note" with "a b"',
        'Click "Ask"',
        'Fill the prompt with "Because"',
        'Click "OK"',
        'Click "Inner"',
        'Select "Size" with "L"',
        'Select "Tree" with "Elm"',
        'Fill "Name" with "Ada"',
        'Press "Tab"',
        'Fill "Password" with "{{secret:PASSWORD}}"',
        'Press "Enter"',
    ]
    assert PASSWORD not in await ended.stored_text()
    await check_export(programs, site, ended)


async def test_stagehand_4_with_the_model_calls_of_its_extension(
    programs, site, browser_path, model, certificate
):
    async def pass_on(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", urlsplit(model.url).port)

        async def pump(source, sink):
            while data := await source.read(65536):
                sink.write(data)
            sink.close()

        await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer), return_exceptions=True)

    def choose(prompt):
        number = re.search(r"\[(\d+-\d+)\] button: Place order", prompt)[1]
        action = {"elementId": number, "description": "Send it", "method": "click", "arguments": []}
        return json.dumps({"action": action, "twoStep": False})

    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(*certificate)
    async with await asyncio.start_server(pass_on, "127.0.0.1", 0, ssl=tls) as server:
        # Its provider's address cannot be set, so the browser is told that its name is this server.
        hosts = f"--host-resolver-rules=MAP api.openai.com 127.0.0.1:{server.sockets[0].getsockname()[1]}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        source = f"""\
            import asyncio, os
            from stagehand import Stagehand, local_browser
            async def main():
                browser = await local_browser.launch(
                    executable_path={browser_path!r}, headless=True, chromium_sandbox=False, ignore_https_errors=True, args=[{hosts!r}])
                stagehand = await Stagehand.create(browser=browser, model="openai/gpt-5.4-mini", model_api_key=os.environ["OPENAI_API_KEY"])
                page = (await browser.context.pages())[0]
                await page.goto(os.environ["URL"])
                await page.locator("#name").fill("Ada")
                await page.locator("#password").fill("{PASSWORD}")
                await page.locator("#tree").select_option("Elm")
                await stagehand.act("place the order")
                await page.wait_for_selector("a")
                await page.goto(os.environ["URL"])
                await stagehand.close()
                await browser.close()
            asyncio.run(main())
        """
        model.script.append(choose)
        command = [OTHER_AGENTS / "python" / "bin" / "python", programs.write("agent.py", source)]
        click = await check_order(ended := await programs.run(command), site)
        [call] = await ended.view.calls(click)
        assert "place the order" in call.request and "Send it" in call.answer
        await check_order(await programs.run(command, "--replay", "run1"), site, times=2)
        assert len(model.requests) == 1
