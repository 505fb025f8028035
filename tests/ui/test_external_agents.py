"""Outside agents in the real window."""

import asyncio
import json
import sys

from PySide6.QtGui import QGuiApplication

import webtools_gui as w
from tests.support.outside import PLANTS, click, index_in, mcp_client, text_of
from tests.support.scripts import run, succeeded
from tests.support.window import cells, until
from webtools_gui.demo import EMAIL, PASSWORD
from webtools_gui.ui.external_agents.panel import OutsidePanel


async def test_an_mcp_client_checks_out_with_an_edited_click_and_the_script_repeats_it(
    window, shop, tmp_path
):
    async with window() as person, mcp_client() as client:
        context = person.context

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, text_of(result)
            return result

        def filling(page, values):
            fields = [{"element_index": index_in(page, f'"{k}"'), "value": v} for k, v in values.items()]
            return call("fill_form", fields=fields)

        context.own_workbench.breakpoints.put(w.Breakpoint(on="element", value="Remove"))
        page = await call("navigate", url=f"{shop.url}/login")
        page = await filling(page, {"Email": EMAIL, "Password": PASSWORD})
        await call("click", element_index=index_in(page, 'button: "Sign in"'))
        page = await call("navigate", url=f"{shop.url}/cart/sample")
        wrong = call("click", element_index=index_in(page, "Remove", "Birch"), reason="No fern is wanted")
        held = asyncio.ensure_future(wrong)
        await until(lambda: context.pending and context.is_free)
        await person.open_tab("Agent")
        person.find_label("No fern is wanted")
        assert "has not run" in person.steps[4] and not held.done()

        await person.click("Pick element")
        await person.click_box(context.page.element(index_in(page, "Remove", "Fern")).describe())
        person.press("Run")
        page = await held
        assert "The person changed your decision" in text_of(page)

        page = await call("click", element_index=index_in(page, "Go to checkout"))
        page = await filling(page, {"Full name": "Ada", "Address": "1 Elm Row", "Country": "Japan"})
        assert "Thank you" in text_of(await call("click", element_index=index_in(page, "Place order")))
        script = text_of(await call("export_script"))

    assert PASSWORD not in script
    (tmp_path / "checkout.py").write_text(script)
    secret = {"WEBTOOLS_SECRET_PASSWORD": PASSWORD}
    succeeded(await asyncio.to_thread(run, [sys.executable, "checkout.py"], tmp_path, secret))
    by_agent, by_script = shop.orders
    assert by_agent == by_script and "Birch" in by_agent["items"] and "Fern" not in by_agent["items"]


async def test_runs_are_listed_and_the_chosen_one_is_shown(window, site):
    async with window(site.page("Mine", "/mine", title="Mine")) as person:
        context, panel = person.context, person.context.part(OutsidePanel)
        await person.open_tab("Outside")
        person.find_label("listed here as they connect")
        async with w.attach("choose <b>a fern</b>", name="one") as one, w.attach(name="two") as two:
            await one.start(site.page(PLANTS, title="Plants"))
            await two.start(site.page("Other", "/other", title="Other"))
            await two.remark("Thinking it over")
            assert context.page.title == "Mine"
            assert cells(panel.table) == [
                ["Your own session", "", "1", "", ""],
                ["one", "Running", "1", "choose <b>a fern</b>", f"Navigate {site.url}/"],
                ["two", "Running", "1", "", "Thinking it over"],
            ]
            await person.click_row(panel.table, 2)
            assert context.page.title == "Other"

            context.own_workbench.breakpoints.put(w.Breakpoint(on="action", value="Click"))
            held = asyncio.ensure_future(one.execute(click(1)))
            await until(lambda: panel.call.text == "The outside agent one is paused and waits for you.")
            assert person.find("Outside agents").text() == "2 outside agents, 1 paused"
            await person.click("Show", panel.call)
            assert (context.page.title, panel.call.text, panel.table.currentIndex().row()) == (
                "Plants",
                "",
                1,
            )
            person.press("Skip")
            assert (await held).error.startswith("Skipped")

        await person.settle()
        assert [row[1] for row in cells(panel.table)] == ["", "Finished", "Finished"]
        assert context.is_past and (context.view.run.id, context.page.title) == (one.run_id, "Plants")
        await person.open_tab("Outside")
        await person.click_row(panel.table, 0)
        assert context.page.title == "Mine" and not context.is_past
        await person.click("Clear finished")
        person.find_label("listed here as they connect")


async def test_an_idle_window_shows_each_run_and_the_person_can_take_over(window, site):
    async with window() as person:
        context = person.context
        await person.settle()
        async with w.attach() as first:
            await first.start(site.page("First", "/first"))
        await person.settle()
        async with w.attach() as agent:
            await agent.start(site.page(PLANTS))
            assert context.view.run.id == agent.run_id
            await person.click("Take over")
            await person.click_box("Fern", double=True)
            call = asyncio.ensure_future(agent.execute(click(1)))
            person.press("Hand back")
            assert 'The person took over and did: Click "Fern" (done)' in (await call).notices
        assert not site.received("/birch")


async def test_the_menu_copies_a_configuration(window):
    async with window() as person:
        person.pick("Debug/Copy MCP Configuration", "Cursor")
        assert json.loads(QGuiApplication.clipboard().text())["mcpServers"]["webtools"]["args"] == ["mcp"]
        assert "~/.cursor/mcp.json" in person.shell.banner.text
