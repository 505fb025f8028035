"""The Inspector, on the live page and on a past step."""

from PySide6.QtWidgets import QApplication

from tests.support.model_server import ModelServer, act
from tests.support.sequence_panel import canvas
from tests.support.window import LEFT
from webtools_gui.brains.llm import LlmBrain
from webtools_gui.model.operation import BrowserOperation
from webtools_gui.ui.inspector.panel import InspectorPanel

PAGE = """<div id=fake style="position: absolute; top: 200px; left: 0; width: 400px; height: 99px">
&lt;b&gt;Buy now</div><button data-testid=add onclick="this.innerText = 'Added'">Add</button>
<button>Other</button><button hidden>Secret door</button>"""


def panel(person):
    return person.context.part(InspectorPanel)


async def pick(person, x, y):
    await person.click("Inspect an Element")
    person.qtbot.mouseClick(canvas(person).viewport(), LEFT, pos=canvas(person).from_page(x, y).toPoint())
    await person.settle()


async def test_it_says_why_a_thing_is_not_listed_and_counts_a_typed_locator(window, site):
    async with window(site.page(PAGE)) as person:
        details = panel(person).details
        await pick(person, 200, 250)
        assert details.title.text() == '<div#fake> "<b>Buy now"'
        assert details.standing.text() == "Not in the element list" and "no listener" in details.why.text()
        assert "No model was asked" in details.prompt.text() and len(person.context.view) == 1
        await person.choose("Language of the locators", "TypeScript")
        await person.click("Copy locator 1")
        assert QApplication.clipboard().text() == 'page.getByText("<b>Buy now", { exact: true })'

        person.type("Try a locator", "button")
        await person.settle()
        assert panel(person).trial.count.text() == "3 matches, 1 hidden"
        assert len(canvas(person).outlines("matches")) == 2
        await person.click('<button> "Secret door"')
        assert "the attribute hidden" in details.why.text()
        person.type("Try a locator", 'get_by_role("button", name="Secret door")')
        await person.settle()
        assert panel(person).trial.count.text() == "No match. It passes over 1 hidden element."
        person.type("Try a locator", 'get_by_test_id("add")')
        await person.settle()
        assert details.standing.text() == "In the element list, as [1]"
        assert person.context.selection.selected == 1
        for language in range(details.language.count()):
            details.language.setCurrentIndex(language)
            assert "add" in details.snippets[0].lower()
        person.type("Try a locator", "get_by_text(")
        await person.settle()
        assert "not finished" in panel(person).trial.count.text() and not canvas(person).outlines("matches")


async def test_a_past_step_shows_what_was_recorded_and_whether_the_prompt_had_it(window, site):
    with ModelServer(act("Click", 1), act("Click", 2)) as server:
        async with window(site.page(PAGE)) as person:
            context, details = person.context, panel(person).details
            await context.workbench.start_agent("Add", LlmBrain("scripted", model_url=server.model_url))
            await context.workbench.step()
            await pick(person, 200, 250)
            assert (
                details.prompt.text()
                == "The prompt of step 2 had its words, but no number by which to use it."
            )
            await context.workbench.step()
            box = context.page.element(1).box
            context.show_step(2, before=True)
            await person.settle()
            await pick(person, box.x + 5, box.y + 5)
            assert (
                details.title.text() == '<button> "Add"'
                and context.workbench.snapshot.elements[0].text == "Added"
            )
            assert details.prompt.text() == "The prompt of step 2 had it, as [1]."
            assert details.snippets[0] == 'page.get_by_test_id("add")'
            person.find_label("As recorded before step 2")
            await pick(person, 200, 250)
            assert details.title.text().startswith("<div#fake>") and "not listed then" in details.why.text()
            person.type("Try a locator", "button")
            await person.settle()
            assert panel(person).trial.count.text() == "3 matches, 1 hidden"


async def test_a_past_page_of_the_live_run_has_its_pictures(window, site):
    picture = '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200"/>'
    site.route("/logo.svg", lambda request: (200, {"Content-Type": "image/svg+xml"}, picture))
    async with window() as person:
        bench = person.context.workbench
        for page in ("<style>#logo::before { content: url(/logo.svg) }</style><div id=logo></div>", "Later"):
            await bench.perform(BrowserOperation(type="Navigate", value=site.page(page)))
        person.context.show_step(1)
        await person.settle()
        await pick(person, 250, 150)
        assert panel(person).details.title.text() == "<div#logo>"
