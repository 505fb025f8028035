"""What `webtools debug` costs an agent whose model takes a second a step, and what the hooks add to a
first token.
"""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path

from tests.bench.outside import PAGE
from tests.support.model_server import ModelServer
from tests.support.programs import AGENTS, DEBUG
from tests.support.site import Site
from webtools_gui.browser.launch.executable import find_browser

STEPS, CALLS = 20, 200
PROGRAMS = {
    "playwright.py": f"""import os, time
from openai import OpenAI
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    page, model = playwright.chromium.launch(executable_path=os.environ["BROWSER"]).new_page(), OpenAI()
    page.goto(os.environ["URL"])
    began = time.perf_counter()
    for _ in range({STEPS}):
        content = page.inner_text("body")
        model.chat.completions.create(model="gpt-4.1", messages=[dict(role="user", content=content)])
        page.get_by_role("button", name="Add").click()
    print(time.perf_counter() - began)
""",
    "puppeteer.mjs": f"""import OpenAI from 'openai';
import puppeteer from 'puppeteer-core';
const browser = await puppeteer.launch({{ executablePath: process.env.BROWSER, args: ['--no-sandbox'] }});
const [page, model] = [await browser.newPage(), new OpenAI()];
await page.goto(process.env.URL);
const began = performance.now();
for (let step = 0; step < {STEPS}; step++) {{
  const content = await page.evaluate(() => document.body.innerText);
  await model.chat.completions.create({{ model: 'gpt-4.1', messages: [{{ role: 'user', content }}] }});
  await page.click('button');
}}
console.log((performance.now() - began) / 1000);
await browser.close();
""",
    "first_token.py": f"""import statistics, time
from openai import OpenAI
create, times = OpenAI().chat.completions.with_streaming_response.create, []
for _ in range({CALLS}):
    began = time.perf_counter()
    with create(model="gpt-4.1", messages=[dict(role="user", content="word " * 8000)]) as reply:
        next(reply.iter_bytes())
        times.append(time.perf_counter() - began)
    time.sleep(0.05)
print(statistics.median(times))
""",
    "first_token.mjs": f"""import OpenAI from 'openai';
const [model, times] = [new OpenAI(), []];
for (let call = 0; call < {CALLS}; call++) {{
  const [began, messages] = [performance.now(), [{{ role: 'user', content: 'word '.repeat(8000) }}]];
  const reply = await model.chat.completions.create({{ model: 'gpt-4.1', messages }}).asResponse();
  const reader = reply.body.getReader();
  await reader.read();
  times.push(performance.now() - began);
  while (!(await reader.read()).done);
  await new Promise((resolve) => setTimeout(resolve, 50));
}}
console.log(times.sort((a, b) => a - b)[{CALLS // 2}] / 1000);
""",
}


async def timed(command, folder, env):
    """The seconds that the program reports, and those of the whole command."""
    began, pipe = time.perf_counter(), asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, cwd=folder, env=env, stdout=pipe, stderr=pipe)
    stdout, stderr = await process.communicate()
    assert process.returncode == 0, stderr.decode()
    return float(stdout), time.perf_counter() - began


async def main():
    with tempfile.TemporaryDirectory() as folder, Site() as site, ModelServer() as model:
        Path(folder, "node_modules").symlink_to(AGENTS / "node_modules")
        env = os.environ | {"URL": site.page(PAGE), "BROWSER": await asyncio.to_thread(find_browser)}
        env |= {
            "OPENAI_BASE_URL": model.model_url,
            "OPENAI_API_KEY": "none",
            "WEBTOOLS_STORE": f"sqlite:///{folder}/runs.db",
        }
        for name, source in PROGRAMS.items():
            Path(folder, f"bench_{name}").write_text(source)
            command = ["node" if name.endswith("js") else sys.executable, f"bench_{name}"]
            is_agent = not name.startswith("first_token")
            model.script.extend([lambda _: time.sleep(1) or "Click"] * 2 * STEPS * is_agent)
            bare, tapped = [
                await timed([*first, *command], folder, env) for first in ([], [*DEBUG, "--no-window", "--"])
            ]
            if is_agent:
                print(
                    f"{name}: steps {tapped[0] / bare[0]:.2f} times as long; start and end add "
                    f"{tapped[1] - tapped[0] - bare[1] + bare[0]:.1f} s"
                )
            else:
                print(f"{name}: first byte {bare[0] * 1000:.1f} ms bare, {tapped[0] * 1000:.1f} ms hooked")
