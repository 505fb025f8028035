"""What the user begins while somebody else's agent is shown is the user's own, and leaves that agent be."""

import asyncio
import contextlib
import json
import sys

import pytest
from PySide6.QtWidgets import QPlainTextEdit, QSpinBox

import webtools_gui as w
from tests.support.outside import PLANTS, click
from tests.support.window import until
from webtools_gui.ui.external_agents.panel import OutsidePanel
from webtools_gui.ui.options import dialog as options
from webtools_gui.ui.runs.commands import open_run
from webtools_gui.ui.runs.recent import RecentRuns
from webtools_gui.ui.sequence.panel import SequencePanel
from webtools_gui.ui.start.opening import open_path

AGENTS_OPTIONS = w.BrowserSessionOptions(viewport=(500, 400))
WAITING = """import sys, urllib.request
urllib.request.urlopen(sys.argv[1])
"""


async def new_run(person, url):
    person.pick("File", "New Run")
    await until(lambda: person.context.is_free)
    person.qtbot.keyClick(person.type("Address", url), "\r")


async def first_screen(person, url):
    person.pick("File", "First Screen")
    person.qtbot.keyClick(person.type(person.shell.welcome.address, url), "\r")


async def demo_shop(person, url):
    person.pick("File", "Open the Demo Shop")


async def sequence(person, url):
    person.pick("Debug/Sequence", "Run the Sequence")


@contextlib.asynccontextmanager
async def with_an_agent(window, site):
    """The window closes first, since an agent that is held or taken over waits for it."""
    async with contextlib.AsyncExitStack() as stack, window() as person:
        await person.settle()
        agent = await stack.enter_async_context(w.attach(options=AGENTS_OPTIONS))
        await agent.start(site.page(PLANTS))
        yield person, agent


@pytest.mark.parametrize("begin", [new_run, first_screen, demo_shop, sequence])
async def test_a_held_agent_goes_on_as_if_nothing_had_been_begun(window, site, tmp_path, begin):
    mine, path = site.page("<button>Mine</button>", "/mine"), tmp_path / "mine.json"
    path.write_text(json.dumps([{"Type": "Navigate", "Value": mine}]))
    async with with_an_agent(window, site) as (person, agent):
        context, own = person.context, person.context.own_workbench
        await open_path(context, path)
        held = await hold_a_click(person, agent)
        bench, view, theirs = context.workbench, context.view, context.page.url

        await begin(person, mine)
        await until(lambda: context.is_free)
        assert context.workbench is own and context.page.elements and context.page.url != theirs
        assert bench.pending and not held.done()
        context.tasks.start(bench.step())
        assert (await held).error is None
        assert [step.source for step in await view.steps()] == ["outside"] * 2


async def test_the_session_options_are_never_an_agents(window, site):
    async with with_an_agent(window, site) as (person, _):
        context, bench = person.context, person.context.workbench
        context.actions["pause.take_over"].trigger()
        await until(lambda: context.is_free)
        person.pick("File", "Session Options")
        dialog = await person.dialog(options.OptionsDialog)
        person.type(person.find("Viewport width", QSpinBox, dialog), "900")
        await person.click("OK", dialog)
        assert context.own_workbench.options.viewport == (900, 800)
        assert context.settings.value(options.SETTING, options.DEFAULTS).viewport == (900, 800)
        assert bench.options.viewport == AGENTS_OPTIONS.viewport


async def test_a_program_with_no_browser_yet_gets_no_step_and_new_run_leaves_it_running(
    window, site, tmp_path
):
    (tmp_path / "agent.py").write_text(WAITING)
    mine = site.page("<button>Mine</button>", "/mine")
    async with window() as person:
        context = person.context
        person.type("Folder to run it in", str(tmp_path))
        person.type("Command of your agent", f"{sys.executable} agent.py {site.url}/hang")
        person.press("Debug", person.shell.welcome)
        await asyncio.to_thread(site.wait_for, "/hang")
        bench = context.workbench
        assert not bench.owns_page

        person.qtbot.keyClick(person.type("Address", mine), "\r")
        await until(lambda: person.shell.banner.text or len(context.view))
        assert (person.shell.banner.text, len(context.view)) == ("The program has no browser open", 0)
        context.actions["pause.take_over"].trigger()
        await until(lambda: context.is_free)
        assert not context.actions["record.toggle"].isEnabled()

        await new_run(person, mine)
        await until(lambda: context.is_free)
        assert (context.page.url, context.page.error, bench.has_agent) == (mine, None, True)


async def hold_a_click(person, agent):
    person.context.own_workbench.breakpoints.put(w.Breakpoint(on="action", value="Click"))
    held = asyncio.ensure_future(agent.execute(click(1)))
    await until(lambda: person.context.pending and person.context.is_free)
    return held


async def test_a_banner_leads_back_to_an_agent_that_was_left_waiting(window, site):
    async with with_an_agent(window, site) as (person, agent):
        context, bench, banner = (
            person.context,
            person.context.workbench,
            person.context.part(OutsidePanel).call,
        )
        await person.click("Take over")
        person.pick("File", "New Run")
        assert banner.text.endswith("waits for you to hand back.")
        await person.click("Show", banner)
        person.press("Hand back")
        held = await hold_a_click(person, agent)

        person.pick("File", "New Run")
        assert banner.text.endswith("is paused and waits for you.")
        await person.click("Show", banner)
        assert context.workbench is bench and not banner.text
        person.press("Step")
        assert (await held).error is None


async def test_opening_a_held_agents_run_from_the_list_shows_it_live(window, site):
    async with with_an_agent(window, site) as (person, agent):
        context, bench = person.context, person.context.workbench
        held = await hold_a_click(person, agent)
        person.pick("File", "New Run")
        await until(lambda: context.is_free)
        person.pick("File", "First Screen")
        recent = await until(lambda: (runs := context.part(RecentRuns)).rows and runs.table)
        await person.click_row(recent, 0)
        assert context.workbench is bench and context.pending
        person.press("Step")
        assert (await held).error is None


async def stored_run(person, run_id):
    await open_run(person.context, await person.context.own_workbench.store(), run_id)


async def first_screen_in_front(person, run_id):
    person.pick("File", "First Screen")


@pytest.mark.parametrize("cover", [stored_run, first_screen_in_front])
async def test_the_address_bar_does_not_reach_an_agent_that_is_out_of_sight(window, site, cover):
    mine = site.page("<button>Mine</button>", "/mine")
    async with w.attach(window=False) as earlier:
        await earlier.start(mine)
    async with with_an_agent(window, site) as (person, agent):
        context, bench = person.context, person.context.workbench
        held = await hold_a_click(person, agent)
        await cover(person, earlier.run_id)
        await person.settle()
        await person.go(mine)
        assert (context.workbench, context.page.url) == (context.own_workbench, mine)
        assert bench.pending and len(bench.view) == 1
        context.tasks.start(bench.step())
        assert (await held).error is None


async def test_recording_and_single_steps_do_not_end_an_agent(window, site):
    async with with_an_agent(window, site) as (person, _):
        context, bench = person.context, person.context.workbench
        await until(lambda: context.has_page)
        await person.click("Control")
        await person.open_tab("Operation")
        await person.click("ScrollDown form")
        await person.click("Run and add")
        assert bench.external_agent
        editor = context.part(SequencePanel).document.editor
        assert editor.sequence.steps[-1].operation.type == "ScrollDown" and editor.selected

        ending = [context.actions[name] for name in ("record.toggle", "play.one", "play.from")]
        assert not any(action.isEnabled() for action in ending)
        await person.click("Stop")
        assert all(action.isEnabled() for action in ending)


async def test_the_own_sessions_commands_do_not_wait_for_a_running_agent(window, site, tmp_path):
    mine, path = site.page("<button>Mine</button>", "/mine"), tmp_path / "mine.json"
    path.write_text(json.dumps([{"Type": "Navigate", "Value": mine}]))
    async with with_an_agent(window, site) as (person, agent):
        context = person.context
        await open_path(context, path)
        await person.settle()
        assert not context.is_free and context.actions["options.edit"].isEnabled()
        await sequence(person, mine)
        await person.settle()
        assert context.page.url == mine
        assert (await agent.execute(click(1))).error is None


async def test_an_edited_decision_stays_with_the_agent_that_is_left(window, site):
    async with with_an_agent(window, site) as (person, agent):
        context, bench = person.context, person.context.workbench
        held = await hold_a_click(person, agent)
        person.press("Edit")
        await person.click_box("Fern")
        person.pick("File", "New Run")
        await person.settle()
        assert "Fern" in bench.pending.decision.describe()
        context.tasks.start(bench.step())
        assert "chose fern" in (await held).content


async def test_an_edited_reply_stays_with_the_program_that_is_left(window):
    async with window() as person:
        context = person.context
        context.own_workbench.breakpoints.put(w.Breakpoint(on="reply", value="basket"))
        person.pick("Demo", "A Playwright program")
        await until(lambda: context.workbench.held_reply and context.is_free)
        bench = context.workbench
        person.press("Edit reply")
        text = person.find("Reply to edit", QPlainTextEdit)
        text.setPlainText(text.toPlainText().replace("basket", "cart"))
        person.pick("File", "New Run")
        await until(lambda: context.is_free)
        assert "basket" not in bench.held_reply.answer
