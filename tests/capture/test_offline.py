"""A page that leans on all that a site can do runs again, scripts and all, with that site gone."""

import asyncio
import json
import os

from tests.support.notes import PASSWORD, SESSION, TOKEN, all_bytes_of
from tests.support.programs import DEBUG, PLAYWRIGHT

SOURCE = """\
    import json, os
    from playwright.sync_api import sync_playwright
    url, saved = os.environ["URL"], os.environ.get("SAVED")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ["BROWSER"])
        page = browser.new_context(storage_state=saved and json.loads(saved)).new_page()
        page.route("**/routed", lambda route: route.fulfill(body="by the program"))
        page.goto(url)
        page.fill("input", os.environ["APP_PASSWORD"])
        page.click("button")
        for name in "before broken routed worker frame served first socket".split():
            page.wait_for_selector("#" + name, state="attached")
        page.click("text=Save")
        for name in ("after", "second", "pushed"):
            page.wait_for_selector("#" + name)
        print(json.dumps(page.eval_on_selector_all("li", "all => Object.fromEntries(all.map(li => [li.id, li.textContent]))")))
        if "LEAVES" in os.environ:
            page.click("text=Elsewhere")
            page.wait_for_selector("#there")
"""


async def test_a_page_ends_as_it_did_with_no_site_and_no_login(programs, notes):
    saved = {
        "cookies": [{"name": "theme", "value": "dark", "url": notes.url}],
        "origins": [{"origin": notes.url, "localStorage": [{"name": "greeting", "value": "hello"}]}],
    }
    command, env = programs.python(SOURCE), {"URL": notes.url, "APP_PASSWORD": PASSWORD}
    ended = await programs.run(
        command, "--record", "run.webtools", "--with-site", SAVED=json.dumps(saved), **env
    )
    seen = json.loads(ended.stdout)
    assert (seen["before"], seen["after"], seen["cookies"], seen["stored"]) == (
        "old",
        "true new",
        "csrf,theme=dark",
        "hello",
    )
    assert notes.url.removeprefix("http://") in ended.stderr and "never" not in seen

    held = all_bytes_of(programs.folder / "run.webtools")
    assert b"from the site" in held
    assert not [each for each in (SESSION, SESSION[::-1], TOKEN, PASSWORD) if each.encode() in held]

    notes.requests.clear()
    env["APP_PASSWORD"] = "not-the-Real-1"
    saving = "--record", "again.webtools", "--with-site"
    again = await programs.run(command, "--replay", "run.webtools", "--offline", *saving, **env)
    seen_again = json.loads(again.stdout)
    assert abs(int(seen_again.pop("clock")) - int(seen.pop("clock"))) <= 1
    assert (seen_again, notes.requests, again.status) == (seen, [], 0)
    assert "the same as recorded" in again.stderr
    notices = [each for step in await again.view.steps() for each in step.outcome.notices]
    assert any("PUT" in each and "other ids or times" in each for each in notices)
    assert not [each for each in notices if "no answer" in each or "lacks" in each]

    del env["APP_PASSWORD"]
    once_more = await programs.run(command, "--replay", "again.webtools", "--offline", **env)
    assert "the same as recorded" in once_more.stderr and once_more.view.run.offline == "run1"

    left = await programs.run(command, "--replay", "run1", "--offline", "--live-model", LEAVES="1", **env)
    assert left.status and "left the recorded pages" in left.stderr and "/elsewhere" in left.stderr
    assert notes.requests == []


async def test_a_batch_runs_on_a_recorded_site(programs, site):
    command = programs.python(PLAYWRIGHT, "page.click('#send'); print(page.title()); browser.close()")
    await programs.run(command, "--record", "run.webtools", "--with-site")
    site.requests.clear()
    task = f'name = "order"\ncommand = {json.dumps(command)}\noffline = "run.webtools"'
    tasks = programs.write("tasks.toml", f'[[task]]\n{task}\nexpect = {{ output = "Thanks" }}')
    process = await asyncio.create_subprocess_exec(
        *DEBUG[:-1], "batch", tasks, "--times", "1", cwd=programs.folder, env=os.environ | programs.env
    )
    assert (await process.wait(), site.requests) == (0, [])


async def test_a_recording_has_no_site_unless_it_is_asked_for(programs):
    command = programs.python(PLAYWRIGHT, "browser.close()")
    await programs.run(command, "--record", "run.webtools")
    refused = await programs.run(command, "--replay", "run.webtools", "--offline")
    assert refused.status and "--with-site" in refused.stderr
