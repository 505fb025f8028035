"""A second window, which is a process of its own on the same store."""

import contextlib
import json
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.desktop import desktop, eventually, is_alive, started
from tests.support.window import until
from webtools_gui.installation import command_line
from webtools_gui.model.errors import RunError
from webtools_gui.runs.view import RunView

pytestmark = pytest.mark.timeout(500)


@contextlib.contextmanager
def window_in_mid_run(site):
    """Its agent has clicked through to a page that never comes."""
    url = site.page("<a href=/hang>Pricing</a>", title="Start")
    command = [sys.executable, "-m", "webtools_gui.ui.app", url]
    with desktop() as screen, started(command, env=screen.environment) as process:
        screen.wait_for("Start – WebTools")
        eventually(
            lambda: json.loads(subprocess.check_output([command_line(), "runs", "--json"]))[0]["steps"]
        )
        screen.start_agent("find the pricing page")
        eventually(lambda: screen.press("F5") or site.received("/hang"))
        yield process


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
async def test_a_signal_during_a_run_leaves_no_browser_and_the_next_start_offers_it(window, site, ending):
    with window_in_mid_run(site) as process:
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(ending)
        process.wait()
        await until(lambda: children and not any(map(is_alive, children)))
    site.closing.set()  # The page now answers.

    async with window() as person:
        await person.settle()
        person.find_label('"find the pricing page" was cut off')
        await person.click("Resume")
        assert "Done" in person.steps[0] and len(person.steps) >= 2


async def test_two_windows_share_a_store_and_only_one_drives_a_run(window, site):
    with window_in_mid_run(site) as process:
        async with window(site.page("<p>Mine", "/mine")) as person:
            store, mine = await person.context.workbench.store(), person.context.view.run.id
            (theirs,) = {run.id for run in await store.list_runs()} - {mine}
            with pytest.raises(RunError, match="Another process is driving"):
                await person.context.workbench.resume(await RunView.open(store, theirs))

            await person.go(site.page("<p>Still mine", "/more"))
            assert process.poll() is None
            for run_id in (mine, theirs):
                assert (await store.load_steps(run_id))[0].outcome.ok
            assert (person.context.view.run.id, len(person.steps)) == (mine, 2)
