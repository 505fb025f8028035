import json

import pytest
from PySide6.QtCore import Qt

import webtools_gui as w
from tests.support.model_server import ModelServer, act, stop
from tests.support.sequence_panel import open_file
from tests.support.stall import open_stall
from tests.support.window import LEFT, cells, until
from webtools_gui.brains.llm import LlmBrain
from webtools_gui.model.activity import Activity
from webtools_gui.model.snapshot import ContentFormat
from webtools_gui.stores.blobs import Blobs
from webtools_gui.ui.chart.panel import ChartPanel
from webtools_gui.ui.page.changes import ChangesPanel
from webtools_gui.ui.page.content import ContentPanel
from webtools_gui.ui.page.elements import ElementsPanel
from webtools_gui.ui.page.paged_text import PagedText, Span
from webtools_gui.ui.prompt.ask_dialog import AskDialog
from webtools_gui.ui.prompt.panel import PromptPanel
from webtools_gui.ui.search.panel import SearchPanel
from webtools_gui.ui.shell.command_palette import CommandPalette
from webtools_gui.ui.steps.filmstrip import FilmStrip
from webtools_gui.ui.widgets.tables import Table

NOISY = """<p>Nothing yet</p><button onclick="console.warn('<b>careful</b>'); fetch('/gone?token=hunter2');
document.body.insertAdjacentHTML('beforeend', '<p>Fresh words</p><a href=/more>More</a>');
boom()">Go</button>"""
CONTROL_SHIFT = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


def struck_out(person):
    block, found = person.context.part(ContentPanel).view.document().begin(), []
    while block.isValid():
        found += [block.text() for each in block.textFormats() if each.format.fontStrikeOut()]
        block = block.next()
    return found


async def test_the_film_strip_does_not_call_an_imported_wait_a_failure(window, tmp_path):
    actions = [{"wait": {"seconds": 1}}, {"go_back": {}}]
    turn = {"model_output": {"action": actions}, "result": [{}, {"error": "No history"}], "state": {}}
    (source := tmp_path / "history.json").write_text(json.dumps({"history": [turn]}))
    async with window() as person:
        await open_file(person, source)
        await until(lambda: person.context.view.cached(1) and person.context.view.cached(2))
        assert [person.context.part(FilmStrip).frames.has_failed(n) for n in (1, 2)] == [False, True]


async def test_every_panel_goes_back_with_the_film_strip(window, site):
    async with window(site.page(NOISY)) as person:
        elements, strip = person.context.part(ElementsPanel).table, person.context.part(FilmStrip)
        await person.click_box("Go", double=True)
        assert cells(elements)[1][1].startswith('(new) a: "More"')
        await person.open_tab("Changes")
        assert ["Added", "line", "Fresh words"] in cells(person.context.part(ChangesPanel).table)
        await person.open_tab("Network")
        (failed,) = [row for row in cells(person.find("Network", Table)) if "/gone" in row[-1]]
        assert failed[:3] == ['2 Click "Go"', "404 Not Found", "GET"] and "hunter2" not in failed[-1]
        await person.open_tab("Console")
        said = [row[1:] for row in cells(person.find("Console", Table))]
        assert ["warning", "<b>careful</b>"] in said and any(level == "page error" for level, _ in said)
        await until(lambda: strip.frames.picture(1))

        await person.click_row(strip, 0, 0)

        assert "Fresh words" not in person.context.part(ContentPanel).view.toPlainText()
        assert len(cells(elements)) == 1
        assert "careful" not in str(cells(person.context.shell.dock_area.tabs.currentWidget().table))

        person.qtbot.keyClick(person.shell, Qt.Key.Key_F, CONTROL_SHIFT)
        await person.enter("Search the run", "FRESH words")
        hits = person.context.part(SearchPanel).table
        assert [row[:2] for row in cells(hits)] == [["2", "content"]]
        await person.click_row(hits, 0)
        assert person.context.step.number == 2 and person.context.part(ContentPanel).found.text() == "1/1"


async def test_the_prompt_is_exact_its_cuts_are_marked_and_asking_again_leaves_the_run_alone(window, site):
    links = "".join(f"<p>Paragraph {n} about nothing. <a href=/p{n}>Link {n}</a></p>" for n in range(150))
    with ModelServer(
        "not JSON", act("ScrollDown"), stop("done"), stop("one"), act("Click", 2, reason="two")
    ) as server:
        async with window(site.page(links)) as person:
            brain = LlmBrain("tiny", model_url=server.model_url, max_prompt_tokens=1500)
            await person.context.workbench.start_agent("look", brain)
            await person.click("Step")
            await person.open_tab("Prompt")
            panel = person.context.part(PromptPanel)
            assert person.context.pending, person.shell.banner.text
            parts = person.context.workbench.pending_calls[-1].prompt.parts
            assert all(
                part.text in server.prompts[1] and part.text in panel.parts.text.toPlainText()
                for part in parts
            )
            assert "ScrollDown" in panel.reply.toPlainText()
            await person.choose("Call", "Call 1 of 2, failed")
            assert panel.reply.toPlainText() == "not JSON" and panel.verdict.text()
            person.press("Try another prompt or model")
            dialog = await person.dialog(AskDialog)
            assert dialog.parts.prompt() == person.context.workbench.pending_calls[0].prompt
            await person.click("Close", dialog)

            await person.click("Run")
            await person.click_row(person.context.part(FilmStrip), 0, 1)
            await person.click("Show what was left out")
            rows = cells(person.context.part(ElementsPanel).table)
            assert all(
                line.startswith("(not in prompt)") == (f"[{n}] a:" not in server.prompts[1])
                for n, line in rows
            )
            assert struck_out(person) and not any(
                line[:15] in server.prompts[1] for line in struck_out(person)
            )

            run = person.context.view.run
            person.press("Try another prompt or model")
            dialog = await person.dialog(AskDialog)
            await person.choose("Brain", "OpenAI-compatible", dialog)
            person.type("Model", "other", dialog)
            person.type("Model address", server.model_url, dialog)
            person.qtbot.keyClicks(dialog.parts.text, "Be bold. ")
            person.type(dialog.times, "2")
            person.press("Ask", dialog)
            await until(lambda: len(dialog.cards) == 3 and all(card.figures.text() for card in dialog.cards))
            assert {card.decision.text() for card in dialog.cards[1:]} == {"Stop", "Click [2]"}
            assert "Be bold. Goal: look" in server.prompts[-1] and server.bodies[-1]["model"] == "other"
            await person.click("Close", dialog)
            assert await (await person.context.workbench.store()).load_run(run.id) == run

            await person.open_tab("Chart")
            tokens = person.context.part(ChartPanel).charts[1]
            assert tokens.values == [(0, 0), (200, 40), (100, 20)]
            person.qtbot.mouseClick(tokens, LEFT, pos=list(tokens.bars())[2][0].center().toPoint())
            await person.settle()
            assert person.context.step.number == 3


async def test_asking_again_counts_the_edited_prompt_and_keeps_the_runs_answer_in_view(window, site):
    async with window(open_stall(site)) as person:
        await person.open_tab("Prompt")
        person.press("Try another prompt or model")
        dialog = await person.dialog(AskDialog)
        assert person.find_label("The rules do not read the prompt").isVisibleTo(dialog)
        dialog.parts.text.selectAll()
        dialog.parts.text.insertPlainText("word" * 500)
        assert ["goal", "≈500"] in [row[:2] for row in cells(dialog.parts.table)]

        person.type(dialog.times, "8")
        person.press("Ask", dialog)
        await until(lambda: len(dialog.cards) == 9 and all(card.figures.text() for card in dialog.cards[1:]))
        await until(lambda: not dialog.cards[-1].visibleRegion().isEmpty())
        assert dialog.cards[0].visibleRegion().boundingRect().width() == dialog.cards[0].width()
        await person.click("Close", dialog)


async def test_the_palette_lists_every_action_with_its_key_and_runs_one(window, site):
    async with window(open_stall(site)) as person:
        person.qtbot.keyClick(person.shell, Qt.Key.Key_P, CONTROL_SHIFT)
        palette = await person.dialog(CommandPalette)
        rows = cells(palette.table)
        keys = [row[2] for row in rows if row[2]]
        assert len(rows) == len(list(person.context.actions)) - 1
        assert len(keys) == len(set(keys)) and {"F5", "F10", "F9", "Shift+F5"} <= set(keys)

        await person.enter("Command", "toggle break")

        assert list(person.context.workbench.breakpoints) == [w.Breakpoint(on="step", value="2")]


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("## Title", "<h2><span class=unseen>Title</span></h2>"),
        ("- **bold** item", "<strong><span class=unseen>bold</span></strong>"),
        ("| a | b |\n| --- | --- |\n| c | d |", "<td><span class=unseen>d</span></td>"),
        ("```\n<i>\n```", "<code><span class=unseen>&lt;i&gt;</span>"),
        ("a \ufdd2 b", "<span class=unseen>a \ufffd b</span>"),
    ],
)
def test_a_mark_keeps_the_markdown_around_it(text, marked):
    reading = PagedText(text, ContentFormat.MARKDOWN, (text,))
    assert marked in reading.rendered(0, [Span(0, len(text), "unseen")])


async def test_the_console_reaches_back_to_the_first_step_of_a_stored_run(window):
    async with window() as person:
        store = await person.context.workbench.store()
        for number in range(1, 121):
            blobs, said = Blobs(), Activity(console=[{"level": "log", "text": f"Line {number}"}])
            step = w.Step(
                number=number, source="rules", decision=w.Stop(), outcome={}, activity=blobs.add_value(said)
            )
            await store.save_step(w.Run(id="long", steps=number), step, blobs)
        person.context.show_run(await w.RunView.open(store, "long"))
        await person.settle()
        await person.open_tab("Console")
        assert [row[2] for row in cells(person.find("Console", Table))] == [
            f"Line {n}" for n in range(1, 121)
        ]

        banner = person.find("Stored run")
        person.shell.show_screen(person.shell.welcome)
        assert not banner.isVisible()
        person.shell.show_screen(None)
        assert banner.isVisible()
