"""Where a sequence comes from and goes to: a file, a run, or the draft that a crash left."""

from collections.abc import Sequence as Steps
from functools import partial
from pathlib import Path

from webtools_gui.exchange.opening import FileKind, OpenedFile
from webtools_gui.exchange.sequences import sequence_of
from webtools_gui.model.run import Step
from webtools_gui.model.sequence import Sequence
from webtools_gui.runs.view import RunView
from webtools_gui.sequencer.cleanup import clean_up, essential_steps
from webtools_gui.sequencer.drafts import Autosave
from webtools_gui.sequencer.shrinking import shrink
from webtools_gui.ui.core.formatting import counted
from webtools_gui.ui.sequence.document import OpenSequence, Report
from webtools_gui.ui.sequence.values import ask_for_secrets
from webtools_gui.ui.widgets import dialogs


async def keep_drafts(document: OpenSequence) -> None:
    """Bring back unsaved work, and keep it from now on."""
    autosave = Autosave(document.editor)
    document.context.closing.callback(autosave.close)
    if autosave.recover():
        document.show_message(Report("This unsaved sequence is from the last time."))
        document.wanted.emit()


async def save(document: OpenSequence, *, ask: bool = False) -> bool:
    """Save the sequence. Return False if the person named no file."""
    editor = document.editor
    path = editor.path
    if ask or not path:
        path = await dialogs.file_to_save(
            document.context.shell, "Save the sequence", str(path or "sequence.json")
        )
    if path:
        editor.save(path)
        if not (document.report.offers or document.report.details):
            document.show_message(Report(f"Saved in {document.name}."))
    return path is not None


async def replace(document: OpenSequence, sequence: Sequence, path: Path | None = None) -> bool:
    """Edit another sequence, unless the person would sooner keep their unsaved work."""
    editor, context = document.editor, document.context
    question = f"The sequence {document.name} has changes that are not saved."
    if (
        editor.modified
        and editor.sequence.steps
        and not await dialogs.confirm(context.shell, question, "Discard them")
    ):
        return False
    context.tasks.cancel(clean_up)
    context.tasks.cancel(shrink)
    document.playback = None
    editor.load(sequence, path, saved=path is not None)
    document.show_message(Report())
    document.wanted.emit()
    return True


async def take_file(document: OpenSequence, opened: OpenedFile, path: Path) -> None:
    """Edit what was opened. Save never writes over another tool's file, and a recording is only shown."""
    if opened.kind in (FileKind.RECORDING, FileKind.TRACE):
        return
    is_own = opened.kind is FileKind.SEQUENCE
    sequence = await opened.numbered_sequence()
    if await replace(document, sequence, path if is_own else None) and not is_own:
        gaps = (
            f" {counted(len(opened.warnings), 'step')} cannot be repeated exactly." if opened.warnings else ""
        )
        document.show_message(
            Report(f"Imported from a {opened.kind}.{gaps}", "warning" if gaps else "info", opened.warnings)
        )


async def take_run(document: OpenSequence, view: RunView) -> None:
    """Edit the sequence that repeats a run, and offer to try a shorter one if there is one."""
    steps = await view.steps()
    whole, shorter = sequence_of(view.run, steps), sequence_of(view.run, essential_steps(steps))
    if not await replace(document, whole):
        return
    failed = sum(not (step.outcome and step.outcome.ok) for step in steps)
    summary = (
        "Made from the run" + (f", less {counted(failed, 'step')} that did not work" if failed else "") + "."
    )
    if not (spare := len(whole.steps) - len(shorter.steps)):
        document.show_message(Report(summary))
        return
    tasks = document.context.tasks
    offer = {"Try a clean-up": lambda: tasks.start(_try_clean_up(document, view, whole), key=clean_up)}
    document.show_message(Report(f"{summary} It may do without {counted(spare, 'step')}.", offers=offer))


async def _try_clean_up(document: OpenSequence, view: RunView, whole: Sequence) -> None:
    context = document.context

    async def may_send(steps: Steps[Step]) -> bool:
        listed = "\n".join(f"{step.number}. {step.decision.describe()}" for step in steps[:10])
        return await dialogs.confirm(
            context.shell, f"The trial sends this data again:\n\n{listed}", "Send it again"
        )

    if not await ask_for_secrets(context, (value for step in whole.steps for value in step.values)):
        return
    document.show_message(
        Report(
            "Replaying the shorter sequence in another session…",
            offers={"Cancel": partial(context.tasks.cancel, clean_up)},
        )
    )
    report = Report()
    try:
        result = await clean_up(context.workbench, view, may_send)
        if result.sequence:
            dropped = tuple(
                [
                    f"Dropped step {n} of the run: {(await view.step(n)).decision.describe()}"
                    for n in result.dropped
                ]
            )
            report = Report(
                result.message, "info", dropped, {"Use it": partial(_use, document, result.sequence)}
            )
        else:
            report = Report("There is no clean-up to offer.", "warning", (result.message,))
    finally:
        document.show_message(report)


def _use(document: OpenSequence, cleaned: Sequence) -> None:
    document.editor.change(cleaned)
    document.show_message(Report("Cleaned up. Undo brings the steps back."))
