"""The chooser above the steps, for a command whose agents or tests each have a run."""

from PySide6.QtWidgets import QComboBox

from webtools_gui.analysis.outcomes import verdict_in_words
from webtools_gui.model.run import Run
from webtools_gui.model.verdict import Judgement
from webtools_gui.runs.listing import ListedRun
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.runs.model import look_of
from webtools_gui.ui.steps.panel import StepsPanel
from webtools_gui.ui.widgets.basics import bar, combo_box, tooltip
from webtools_gui.ui.widgets.tables import Role


def install(context: WindowContext) -> None:
    chooser = combo_box("Agent or test")
    chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    strip = bar(chooser)
    strip.hide()
    context.part(StepsPanel).add_under_controls(strip)
    shown: tuple[RunView | None, str, bool] = None, "", False
    introduced: set[tuple[str, object]] = set()

    async def fill(view: RunView) -> None:
        parent = await view.reader.load_run(view.run.member_of or view.run.id)
        members = [
            run for each in (parent.members if parent else ()) if (run := await view.reader.load_run(each))
        ]
        if view is not context.view or not (parent and members):
            return
        chooser.clear()
        for run in (*members, parent):
            _, icon, colour = look_of(ListedRun(run, is_driven=False))
            chooser.addItem(
                theme.icon(icon, colour), "The command's output" if run is parent else run.title, run.id
            )
            chooser.setItemData(
                chooser.count() - 1, tooltip(f"{run.title}\n{verdict_in_words(run)}"), Role.ToolTipRole
            )
        chooser.setCurrentIndex(chooser.findData(view.run.id))
        strip.show()
        is_new = (key := (parent.id, parent.created_at)) not in introduced
        introduced.add(key)
        if is_new and view.run.members:  # The parent has no actions to look at.
            await show(next(filter(_has_failed, members), members[0]).id)

    async def show(run_id: str) -> None:
        if view := context.view:
            context.show_run(await RunView.open(view.reader, run_id))

    def follow() -> None:
        nonlocal shown
        view = context.view
        # A parent's members are stored before it begins, and a member's parent only once all have ended.
        if shown != (now := (view, view.run.id if view else "", context.shows_live_run)):
            shown = now
            strip.hide()
            if view and (view.run.members or view.run.member_of) and not context.shows_live_run:
                context.tasks.start(fill(view))

    context.changed.connect(follow)
    chooser.activated.connect(lambda: context.tasks.start(show(chooser.currentData())))


def _has_failed(run: Run) -> bool:
    return bool(run.error or (run.verdict and run.verdict.judgement is Judgement.FAILED))
