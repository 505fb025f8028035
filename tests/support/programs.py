"""Running programs that know nothing of WebTools under `webtools debug`."""

import asyncio
import contextlib
import os
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import webtools_gui as w
from tests.support.chromium import HEADLESS_SHELL
from webtools_gui.stores.registry import default_store_url, open_store

AGENTS = Path(__file__).parents[2] / ".tools" / "agents"
OTHER_PYTHON = str(AGENTS / "python" / "bin" / "python")
"""It has browser-use, and the Playwright of a year before ours."""
OTHER_AGENTS = AGENTS.with_name("other-agents")
SDKS = AGENTS.with_name("model-sdks")
SDKS_PYTHON = str(SDKS / "python" / "bin" / "python")
DEBUG = [sys.executable, "-m", "webtools_gui.cli", "debug"]
KEY = "sk-never-to-be-written-1234"
FORM = """<h1>Order</h1><form method=post action=/order>
<label>Name <input name=name id=name></label> <label>Password <input name=password id=password type=password></label>
<label>Tree <select name=tree id=tree><option value=o>Oak<option value=e>Elm</select></label>
<button id=send>Place order</button></form><script>console.log('form ready')</script>"""
PLAYWRIGHT = """import os, sys
from playwright.sync_api import expect, sync_playwright
playwright = sync_playwright().start()
browser = playwright.chromium.launch(executable_path=os.environ["BROWSER"])
page = browser.new_page()
page.goto(os.environ["URL"])
"""


@dataclass
class Ended:
    status: int
    stdout: str
    stderr: str
    view: w.RunView

    async def steps(self):
        return [step.decision.describe() for step in await self.view.steps()]

    async def stored_text(self):
        """Every step and blob of the run."""
        from webtools_gui.stores.blobs import digests_of

        steps, view = await self.view.steps(), self.view
        blobs = [
            await view.reader.load_blob(view.run.id, digest) for step in steps for digest in digests_of(step)
        ]
        return "".join(
            [
                view.run.model_dump_json(),
                *map(repr, steps),
                *(blob.decode(errors="replace") for blob in blobs),
            ]
        )


class Programs:
    def __init__(self, folder, site, browser, stack):
        self.folder, self._stack, self._count = folder, stack, 0
        site.route(
            "/order", lambda request: (200, {}, "<title>Thanks</title><h1>Thank you</h1><a href=/>Again</a>")
        )
        self.env = {
            "URL": site.page(FORM, title="Order"),
            "BROWSER": HEADLESS_SHELL or browser,
            "OPENAI_API_KEY": KEY,
        }
        (folder / "node_modules").symlink_to(AGENTS / "node_modules")

    def write(self, name, *sources):
        (self.folder / name).write_text("".join(map(textwrap.dedent, sources)))
        return name

    def python(self, *sources):
        return [sys.executable, self.write("agent.py", *sources)]

    def node(self, source):
        return ["node", self.write("agent.mjs", source)]

    async def start(self, command, *flags, stdin=None, **env):
        self._count += 1
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *(*DEBUG, "--run-id", f"run{self._count}", *flags, *(["--", *command] if command else [])),
            cwd=self.folder,
            env={**os.environ, **self.env, **env},
            stdin=stdin or asyncio.subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
        )
        process.run_id = f"run{self._count}"
        self._stack.push_async_callback(_end, process)
        return process

    async def until_stored(self, process, description):
        """Wait for a step, or for the program's end."""
        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback((store := await open_store(default_store_url())).close)
            ending = asyncio.ensure_future(process.wait())
            while not (await asyncio.wait([ending], timeout=0.1))[0]:
                if any(
                    step.decision.describe() == description for step in await store.load_steps(process.run_id)
                ):
                    return

    async def ended(self, process, reader=None, given=None):
        stdout, stderr = (each.decode() for each in await process.communicate(given))
        if reader is None:
            reader = await open_store(default_store_url())
            self._stack.push_async_callback(reader.close)
        stored = await reader.load_run(process.run_id)
        print(stdout, stderr)
        return Ended(
            process.returncode, stdout, stderr, stored and await w.RunView.open(reader, process.run_id)
        )

    async def run(self, command, *flags, **env):
        return await self.ended(await self.start(command, "--no-window", *flags, **env))


async def _end(process):
    with contextlib.suppress(ProcessLookupError):
        process.kill()
    await process.wait()
