"""A plan, as each framework carries it out. The model is scripted, and claims success at its end."""

import json
import re
import sys
import time

import webtools_gui as w
from tests.support.programs import OTHER_AGENTS, OTHER_PYTHON

DONE, STUCK = "Done. It was added successfully.", "I could not find the control that I need."

_BROWSER_USE = """import asyncio, os
from browser_use import Agent, Browser, ChatOpenAI

async def main():
    browser = Browser(executable_path=os.environ["BROWSER"], headless=True,
                      chromium_sandbox=False, enable_default_extensions=False)
    opening = [{"navigate": {"url": os.environ["URL"]}}]
    llm = ChatOpenAI(model="gpt-4.1")
    agent = Agent(os.environ["GOAL"], llm, browser=browser, use_judge=False,
                  use_vision=False, initial_actions=opening)
    print((await agent.run(max_steps=30)).final_result())

asyncio.run(main())
"""
_MCP = f"""import {{ spawn }} from 'node:child_process';
import {{ createInterface }} from 'node:readline';
const flags = ['--headless', '--isolated', '--no-sandbox', '--executable-path', process.env.BROWSER];
const server = spawn('node', [{str(OTHER_AGENTS / "node_modules/@playwright/mcp/cli.js")!r}, ...flags]);
const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
let id = 0;
async function ask(method, params) {{
  server.stdin.write(JSON.stringify({{ jsonrpc: '2.0', id: ++id, method, params }}) + '\\n');
  for (;;) {{
    const reply = JSON.parse((await lines.next()).value);
    if (reply.id === id && !reply.method) return reply.result;
  }}
}}
const call = async (name, given) => (await ask('tools/call', {{ name, arguments: given }})).content[0].text;
await ask('initialize', {{ protocolVersion: '2025-06-18', capabilities: {{}},
  clientInfo: {{ name: 'a', version: '1' }} }});
await call('browser_navigate', {{ url: process.env.URL }});
for (;;) {{
  const messages = [process.env.GOAL, await call('browser_snapshot', {{}})]
    .map((content) => ({{ role: 'user', content }}));
  const body = JSON.stringify({{ model: 'gpt-4.1', messages,
    tools: [{{ type: 'function', function: {{ name: 'decide' }} }}] }});
  const reply = await fetch(process.env.OPENAI_BASE_URL + '/chat/completions',
    {{ method: 'POST', body }});
  const {{ message }} = (await reply.json()).choices[0];
  if (!message.tool_calls) break;
  const {{ tool, ...given }} = JSON.parse(message.tool_calls[0].function.arguments);
  await call(tool, given);
}}
await call('browser_close', {{}});
server.stdin.end();
"""
_PLAYWRIGHT = """import json, os, re
from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=os.environ["BROWSER"]).new_page()
    page.goto(os.environ["URL"])
    for kind, words, css, value, _ in json.loads(os.environ["PLAN"]):
        if kind == "open": page.goto(value)
        elif kind == "back": page.go_back()
        elif kind == "scroll": page.mouse.wheel(0, 300)
        elif kind == "fill": page.fill(css, value)
        elif kind == "select": page.select_option(css, label=value)
        elif css: page.locator(css).click(timeout=8000)
        else: page.get_by_role("link", name=words, exact=True).first.click()
        page.wait_for_load_state()
"""
_STAGEHAND = """import { Stagehand } from '@browserbasehq/stagehand';
const localBrowserLaunchOptions = { executablePath: process.env.BROWSER, headless: true,
  args: ['--no-sandbox'] };
const stagehand = new Stagehand({ env: 'LOCAL', verbose: 0, localBrowserLaunchOptions });
await stagehand.init();
const page = stagehand.context.pages()[0];
try {
  await page.goto(process.env.URL);
  for (const [kind, words, css, value] of JSON.parse(process.env.PLAN)) {
    if (kind === 'open') await page.goto(value);
    else if (kind === 'back') await page.goBack();
    else if (kind === 'scroll') await page.scroll(600, 300, 0, 300);
    else if (kind === 'fill') await page.locator(css).fill(value);
    else if (kind === 'select') await page.locator(css).selectOption(value);
    else await page.locator(css || `xpath=//a[contains(., "${words}")]`).first().click();
    if (kind === 'click' || kind === 'back') await page.waitForTimeout(2000);
  }
} finally {
  await stagehand.close();
}
"""
PROGRAMS = {
    "browser-use": (OTHER_PYTHON, "uses.py", _BROWSER_USE),
    "playwright-mcp": ("node", "calls.mjs", _MCP),
    "playwright": (sys.executable, "plays.py", _PLAYWRIGHT),
    "stagehand": ("node", "stages.mjs", _STAGEHAND),
}


class Brain:
    def __init__(self, plan):
        self._plan = list(plan)

    async def decide(self, state):
        if not self._plan:
            return w.Stop(reason=DONE)
        action = self._plan.pop(0)
        if action.kind == "open":
            return w.Follow(url=action.value)
        if action.kind in ("back", "scroll"):
            return w.Act(operation={"Type": "Back" if action.kind == "back" else "ScrollDown"})
        for each in state.snapshot.elements:
            if each.name == action.name if action.name else each.text == action.words:
                how = {"Type": action.kind, "ElementIndex": each.index, "Value": action.value or None}
                return w.Act(operation=how)
        return w.Stop(reason=STUCK)


def browser_use_model(plan):
    plan = list(plan)

    def choose(page):
        if not plan:
            return {"done": {"text": DONE, "success": True}}
        kind, words, _, value, name = plan.pop(0)
        plain = {
            "open": {"navigate": {"url": value}},
            "back": {"go_back": {}},
            "scroll": {"scroll": {"pages": 0.2}},
        }
        if kind in plain:
            return plain[kind]
        named = (
            rf"[^\n]*name={re.escape(name)}[ /]"
            if name
            else rf"(?:a|button|input)\b[^\n]*(?:\n\s*|value=){words}\s"
        )
        if not (found := re.search(rf"\[(\d+)\]<{named}", page)):
            return {"done": {"text": STUCK, "success": False}}
        tool = {"click": "click", "fill": "input", "select": "select_dropdown"}[kind]
        return {tool: {"index": int(found[1])} | ({"text": value} if value else {})}

    def answer(prompt):
        time.sleep(0.5)  # A model takes time, in which the page settles.
        thoughts = dict.fromkeys(("thinking", "evaluation_previous_goal", "memory", "next_goal"), "")
        return json.dumps(thoughts | {"action": [choose(prompt.rpartition("<browser_state>")[2])]})

    return answer


def mcp_model(plan):
    plan = list(plan)

    def answer(prompt):
        if not plan:
            return DONE
        kind, words, css, value, _ = plan.pop(0)
        plain = {
            "open": {"tool": "browser_navigate", "url": value},
            "back": {"tool": "browser_navigate_back"},
            "scroll": {"tool": "browser_press_key", "key": "PageDown"},
        }
        if kind in plain:
            return plain[kind]
        found = re.search(rf'(?:link|button) "{words}".*?ref=(\w+)', prompt)
        if kind == "click":
            return {"tool": "browser_click", "target": found[1]} if found else STUCK
        if kind == "fill":
            return {"tool": "browser_type", "target": css, "text": value}
        return {"tool": "browser_select_option", "target": css, "values": [value]}

    return answer
