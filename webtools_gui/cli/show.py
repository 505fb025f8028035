"""`webtools show`."""

from typing import TYPE_CHECKING

from webtools_gui.cli.common import StoreOption, opened_run, print_result, run_command
from webtools_gui.cli.diff import RunName
from webtools_gui.model.batch import BatchHeader
from webtools_gui.model.decision import describe_with_values
from webtools_gui.model.text import counted, shorten

if TYPE_CHECKING:
    from webtools_gui.model.run import Step

_LONGEST = 300


def show(run: RunName, store: StoreOption = None) -> None:
    """Print a run's steps and findings, or a batch's report."""
    run_command(_show(run, store))


async def _show(name: str, store: str | None) -> None:
    from webtools_gui.analysis.diagnosis import diagnose
    from webtools_gui.analysis.outcomes import verdict_in_words
    from webtools_gui.batches.report import read_batch
    from webtools_gui.batches.report_formats import as_summary

    async with opened_run(name, store) as view:
        if isinstance(view.run, BatchHeader):
            print_result(as_summary(await read_batch(view.reader, view.run.id)))
            return
        print_result(shorten(f"{view.run.title} ({verdict_in_words(view.run)})", _LONGEST))
        for warning in view.run.warnings:
            print_result(f"Warning: {shorten(warning, 2 * _LONGEST)}")
        for member in view.run.members:
            if run := await view.reader.load_run(member):
                said = f"{run.title}: {counted(run.steps, 'step')} ({verdict_in_words(run)})"
                print_result(shorten(f"{name}{member.removeprefix(view.run.id)}  {said}", _LONGEST))
        if view.run.members:
            return
        async for step in view.scan():
            print_result(_line_of(step))
        findings = await diagnose(view)
    nothing = "cannot tell, as the record is incomplete" if view.run.warnings else "finds nothing wrong"
    print_result("\nDiagnosis" if findings else f"\nDiagnosis {nothing}.")
    for finding in findings:
        where = f"Step {finding.steps[0]}: " if finding.steps[0] else ""
        print_result(f"  {where}{shorten(finding.message, 2 * _LONGEST)}")


def _line_of(step: "Step") -> str:
    status = step.outcome.status.replace("_", " ") if step.outcome else "unfinished"
    return f"{step.number:>4}  {status:<8}{shorten(describe_with_values(step.decision), _LONGEST)}"
