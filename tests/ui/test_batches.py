import json

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from tests.support.window import LEFT, cells, until
from webtools_gui.batches.running import fill_batch
from webtools_gui.batches.tasks import load_tasks
from webtools_gui.model.run import Run
from webtools_gui.ui.batches.screen import BatchScreen, show_batch
from webtools_gui.ui.batches.starting import RepeatDialog
from webtools_gui.ui.diff.screen import DiffScreen
from webtools_gui.ui.diff.side import name_of
from webtools_gui.ui.sequence.shrinking import ShrinkDialog


async def test_the_flaky_demo_fills_in_and_leads_to_its_runs(window):
    async with window() as person:
        context = person.context
        person.pick("Demo", "An agent that fails three times")
        screen = await person.dialog(BatchScreen)
        await until(lambda: screen.report and 0 < screen.report.tasks[0].runs < 20)
        await until(lambda: screen.report.tasks[0].runs == 20)
        assert cells(screen.grid)[0][:2] == ["price", "14 of 20 passed, 70% (likely 48% to 85%)"]
        assert [(row[0], row[1][:30], row[3:]) for row in cells(screen.groups)] == [
            ("4", "It chose Extract 1 record (Est", ["2", "decision"]),
            ("2", 'It chose Click "Botanist", whe', ["2", "decision"]),
        ]
        assert cells(screen.groups)[0][2] == "in 4 of 6 failed runs, and 0 of 14 that passed"
        words = next(
            item for item, edge in reversed(screen.map.edges.items()) if "Botanist" in edge.described
        )
        screen.map.ensureVisible(words)
        person.qtbot.mouseClick(
            screen.map.viewport(), LEFT, pos=screen.map.mapFromScene(words.sceneBoundingRect().center())
        )
        await until(lambda: context.step and "Botanist" in context.step.decision.describe())
        assert "leads back" in context.shell.banner.text
        context.actions["batch.show"].trigger()
        assert not context.shell.banner.text
        await person.click("Diff with a pass")
        await person.dialog(DiffScreen)
        await person.click("Close")
        assert screen.isVisible()


async def test_long_labels_fit_and_a_route_says_how_many_fail_on_it(window, site, tmp_path):
    statuses = iter([200, 503])
    site.route("/", lambda request: (next(statuses), {}, "<p>Shop"))
    (tmp_path / "steps.json").write_text(json.dumps([{"Type": "Navigate", "Value": site.url}]))
    name = "a name that is as long as one with its model"
    (tmp_path / "tasks.toml").write_text(f'[[task]]\nname = "{name}"\nsequence = "steps.json"')
    async with window() as person:
        host = person.context.own_workbench
        await fill_batch(host, await load_tasks(tmp_path / "tasks.toml"), "b", times=2)
        screen = show_batch(person.context, await host.store(), "b")
        await until(lambda: screen.report)
        assert screen.grid.columnWidth(0) > screen.grid.fontMetrics().horizontalAdvance(name)
        assert [item.text()[:8] for item in screen.map.edges if hasattr(item, "text")] == ["1 of 2 ×"]


async def test_a_route_names_the_row_of_its_button(window, site, tmp_path):
    rows = "".join(
        f"<tr><td>{plant}<td>1<td>$64.00<td><button>Remove</button>" for plant in ("Maple", "Birch")
    )
    steps = [
        {"Type": "Navigate", "Value": site.page(f"<table>{rows}</table>")},
        {"Type": "Click", "ElementIndex": 1},
    ]
    (tmp_path / "steps.json").write_text(json.dumps(steps))
    (tmp_path / "tasks.toml").write_text('[[task]]\nname = "remove"\nsequence = "steps.json"')
    async with window() as person:
        host = person.context.own_workbench
        await fill_batch(host, await load_tasks(tmp_path / "tasks.toml"), "b", times=1)
        screen = show_batch(person.context, await host.store(), "b")
        await until(lambda: screen.report)
        *_, click = (item.text() for item in screen.map.edges if hasattr(item, "text"))
        assert click.startswith("1 × ") and "Maple" in click


def test_diff_does_not_call_a_replayed_attempt_made_by_hand():
    assert name_of(Run(id="b/steps/1", source="sequence")) == "A sequence · 0 steps · b/steps/1"


async def test_a_run_is_repeated_and_its_sequence_shrunk(window, site):
    async with window(
        site.page("<button>Idle</button><button onclick=\"this.after('Done')\">Go</button>")
    ) as person:
        for name in ("Idle", "Go"):
            await person.run_form("Click", name)
        person.context.actions["batch.again"].trigger()
        dialog = await person.dialog(RepeatDialog)
        dialog.times.setValue(2)
        person.type("Last page shows", "done", dialog)
        person.press("Run them", dialog)
        screen = await person.dialog(BatchScreen)
        await until(lambda: screen.report and screen.report.tasks[0].passed == 2)
        await person.click("Close")
        person.context.actions["batch.again"].trigger()
        dialog = await person.dialog(RepeatDialog)
        assert dialog.text.text() == "done"
        person.press("Cancel", dialog)

        person.pick("File", "Make a Sequence")
        await person.settle()
        person.pick("File", "Shrink")
        dialog = await person.dialog(ShrinkDialog)
        person.qtbot.keyClick(person.type("The page still shows", "Done", dialog), Qt.Key.Key_Return)
        await until(lambda: "It takes 2 of 3 steps." in map(QLabel.text, person.shell.findChildren(QLabel)))


async def test_a_run_is_repeated_offline(window, site):
    site.route("/order", lambda request: (200, {}, "Ordered"))
    async with window(site.page("<form method=post action=/order><button>Go</button></form>")) as person:
        await person.run_form("Click", "Go")
        person.context.actions["batch.again"].trigger()
        dialog = await person.dialog(RepeatDialog)
        assert dialog.offline.isVisible() and not dialog.offline.isChecked()
        dialog.offline.click()
        dialog.times.setValue(2)
        person.type("Last page shows", "ordered", dialog)
        person.press("Run them", dialog)
        screen = await person.dialog(BatchScreen)
        await until(lambda: screen.report and screen.report.tasks[0].runs == 2)
        assert (screen.report.tasks[0].passed, len(site.received("/order"))) == (2, 1)
