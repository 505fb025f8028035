"""The window stays up, says what happened, loses no finished step and offers a way on."""

import asyncio
import contextlib

import psutil
import pytest
from PySide6.QtWidgets import QLabel

from tests.support.stored_runs import files_limited_to
from tests.support.stores import store_servers  # noqa: F401
from tests.support.window import until
from webtools_gui.stores import database
from webtools_gui.stores.registry import default_store_url, open_store


def said(person):
    """All that the window says: its labels, and the rows of Steps."""
    labels = [label.text() for label in person.shell.findChildren(QLabel) if label.isVisible()]
    return "\n".join([*labels, *person.steps])


async def stored_pages(person, url=None):
    """The titles of the pages after the run's good steps, as another process would find them."""
    store = await open_store(url or default_store_url())
    try:
        steps = await store.load_steps(person.context.view.run.id)
    finally:
        await store.close()
    return [step.after.title for step in steps if step.outcome and step.outcome.ok]


async def goes_on(person, site, url=None):
    """A further step works, and is stored after the first."""
    await person.go(site.page("<p>Still usable", "/next", title="Next"))
    assert "Still usable" in person.context.page.content, said(person)
    titles = await stored_pages(person, url)
    assert (titles[0], titles[-1]) == ("Test", "Next")


def is_part(process, victim):
    line = " ".join(process.cmdline())
    match victim:
        case "tab":
            return "--type=renderer" in line
        case "browser":
            return "--remote-debugging-pipe" in line and "--type=" not in line
    return "run-driver" in line


@pytest.mark.parametrize("victim", ["tab", "browser", "driver"])
async def test_a_process_that_is_killed_in_the_middle_of_an_operation(window, site, cdp_url, victim):
    others = set(psutil.Process().children())
    async with window(site.page("<a href=/hang>Slow</a>"), cdp_url=None) as person:
        person.qtbot.keyClick(person.type("Address", f"{site.url}/hang"), "\r")
        await asyncio.to_thread(site.wait_for, "/hang")
        (driver,) = set(psutil.Process().children()) - others
        for process in (driver, *driver.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                if is_part(process, victim):
                    process.kill()
        await person.settle()

        assert any(word in person.steps[1] for word in ("closed", "crashed")), said(person)
        await goes_on(person, site)


HOSTILE_SCRIPTS = {
    "hangs": "while (true);",
    "alerts without end": "while (true) alert('Again');",
    "asks without end": "while (true) confirm('Again?');",
    "opens pop-ups without end": "setInterval(() => open('/echo?text=Buy'), 20);",
    "floods the console": "setInterval(() => { for (let i = 0; i < 500; i++) console.error(i) });",
}


@pytest.mark.parametrize("script", HOSTILE_SCRIPTS)
async def test_a_page_that_misbehaves(window, site, script):
    async with window(cdp_url=None) as person:
        workbench = person.context.workbench
        await workbench.set_options(workbench.options.model_copy(update={"timeout_ms": 8000}))
        await person.go(site.page(f'<button onclick="{HOSTILE_SCRIPTS[script]}">Start</button>'))
        await person.open_tab("Console")
        await person.click_box("Start", double=True)

        assert len(person.steps) == 2
        await goes_on(person, site)


async def test_the_store_goes_away_and_comes_back(window, site, store_servers, monkeypatch):  # noqa: F811
    url, server = store_servers.new_url("redis"), store_servers.server("redis")
    async with window(site.page("<p>First"), store=url) as person:
        server.stop()
        try:
            with monkeypatch.context() as patch:
                patch.setattr(database, "TIMEOUT_S", 2)
                await person.go(site.page("<p>Unsaved", "/unsaved"))
            assert "the store redis://" in person.shell.banner.text
            assert site.received("/unsaved") == []
        finally:
            server.start()
        await goes_on(person, site, url)
        assert person.shell.banner.text == ""


async def test_the_store_goes_away_while_an_operation_runs(window, site, store_servers):  # noqa: F811
    url, server = store_servers.new_url("redis"), store_servers.server("redis")
    fatal = site.route("/fatal", lambda request: (server.stop(), (200, {}, "<title>Done</title>"))[1])
    async with window(site.page("<p>First"), store=url) as person:
        try:
            await person.go(fatal)
            assert "the store redis://" in person.shell.banner.text
        finally:
            server.start()
        await goes_on(person, site, url)
        assert await stored_pages(person, url) == ["Test", "Done", "Next"]


async def test_the_disk_is_full(window, site, tmp_path):
    async with window(site.page("<p>First")) as person:
        with files_limited_to(1):
            await person.go(site.page("<p>Unsaved", "/unsaved"))
            assert "Cannot write to the store" in person.shell.banner.text
            person.pick("View/Theme", "Light")
            await until(lambda: "could not be saved" in person.shell.settings_banner.text)
            person.pick("File/Export the Shown Run", "Recording")
            await person.name_file(tmp_path / "run.webtools")
            assert "run.webtools" in person.shell.banner.text and "Saved" not in person.shell.banner.text
            assert list(tmp_path.iterdir()) == []
        await goes_on(person, site)


async def test_a_store_that_cannot_be_opened_at_the_start(window, site, tmp_path):
    (path := tmp_path / "runs.db").write_text("This is no database. " * 100)
    async with window(site.page("<p>First"), store=f"sqlite:///{path}") as person:
        assert "Cannot open the store" in person.shell.banner.text
        path.unlink()
        await person.go(site.url)
        await until(lambda: person.steps)
        await goes_on(person, site, f"sqlite:///{path}")
