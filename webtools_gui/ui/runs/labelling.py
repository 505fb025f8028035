"""The dialog in which the person names a run, and says whether it did its job."""

from webtools_gui.analysis.outcomes import verdict_in_words
from webtools_gui.model.errors import RunError
from webtools_gui.runs.labels import NO_VERDICT, label_changes
from webtools_gui.runs.view import RunView
from webtools_gui.stores.store import Store
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.sequence.forms import FormDialog
from webtools_gui.ui.widgets.basics import column, combo_box, form, label, line_edit


def install(context: WindowContext) -> None:
    def label_shown() -> object:
        return context.view and ask_for_label(context, context.view)

    add = context.actions.group("label", "Debug", when=lambda: can_label(context, context.view))
    add("run", "Name and Verdict…", label_shown, "Ctrl+Shift+L", "tag", brief="Name and verdict…")


def can_label(context: WindowContext, view: RunView | None) -> bool:
    """Return whether the shown run can be labelled.

    A file is never changed, and an agent under way would keep the change waiting.
    """
    return view is not None and isinstance(view.reader, Store) and context.is_free


async def ask_for_label(context: WindowContext, view: RunView) -> None:
    if not isinstance(view.reader, Store):
        raise RunError("Only a run in a store can be named or judged. Its file is never changed.")
    run = view.run
    name, reason = line_edit("Name", "Such as: with the new prompt"), line_edit("Reason", "Optional")
    unjudged = "As its batch judged it" if run.verdict else "Not judged"
    verdict = combo_box("Verdict", {NO_VERDICT: unjudged, "passed": "Passed", "failed": "Failed"})
    verdict.currentIndexChanged.connect(lambda place: reason.setEnabled(place > 0))
    reason.setEnabled(False)
    name.setText(run.name)
    if run.review:
        verdict.setCurrentIndex(max(verdict.findData(run.review.judgement.value), 0))
        reason.setText(run.review.reason)

    def read() -> tuple[str, str, str]:
        given = name.text(), verdict.currentData(), reason.text() if reason.isEnabled() else ""
        label_changes(*given)
        return given

    facts = [f"Goal: {run.goal}"] if run.goal else []
    facts += [verdict_in_words(run.model_copy(update={"review": None}))] if run.verdict else []
    body = column(
        *(label(fact[:500], "muted", wrap=True) for fact in facts),
        form({"Name": name, "Verdict": verdict, "Reason": reason}),
    )
    dialog = FormDialog(context.shell, "Name and Verdict", "Save", body, read)
    name.setFocus()
    if given := await dialog.ask():
        shown = context.workbench.view
        is_shown = shown and shown.reader is view.reader and shown.run.id == run.id
        workbench = context.workbench if is_shown else context.own_workbench
        await workbench.label(view, name=given[0], verdict=given[1], reason=given[2])
        await context.refresh_run()
        context.changed.emit()
