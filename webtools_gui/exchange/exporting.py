"""Exporting whatever a file holds, or a stored run."""

from pathlib import Path

from webtools_gui.exchange.exporters import Export, Problem, export, export_report, format_named, gaps_in
from webtools_gui.exchange.opening import FileKind, OpenedFile, open_file
from webtools_gui.exchange.sequences import load_numbered_sequence, sequence_step_of
from webtools_gui.model.errors import RunError
from webtools_gui.stores.protocol import RunReader


async def export_file(path: Path, format_name: str) -> Export:
    """Export what a file holds.

    Its problems begin with the steps that were lost when another tool's file was read.
    """
    chosen = format_named(format_name)
    with await open_file(path) as opened:
        return await _export(opened, chosen.name)


async def export_run(reader: RunReader, run_id: str, format_name: str) -> Export:
    """The same as an export of its recording."""
    opened = OpenedFile(FileKind.RECORDING, reader=reader, run_id=run_id)
    return await _export(opened, format_named(format_name).name)


async def _export(opened: OpenedFile, name: str) -> Export:
    if name == "html" and opened.reader and opened.run_id is not None:
        gaps = gaps_in(await load_numbered_sequence(opened.reader, opened.run_id))
        return Export(await export_report(opened.reader, opened.run_id), gaps)
    if (
        opened.reader
        and opened.run_id
        and (run := await opened.reader.load_run(opened.run_id))
        and run.members
    ):
        raise RunError(
            f"This holds {len(run.members)} runs. To export one, add its number to the name, such as /1."
        )
    sequence = await opened.numbered_sequence()
    result = export(sequence, name)
    lost = tuple(Problem(warning) for warning in (*opened.warnings, *await _export_warnings(opened)))
    return Export(result.text, lost + result.problems)


async def _export_warnings(opened: OpenedFile) -> list[str]:
    """Why a test of this run would pass without doing what the run set out to do."""
    if opened.kind is not FileKind.RECORDING or not opened.reader or opened.run_id is None:
        return []
    steps = [step for step in await opened.reader.load_steps(opened.run_id) if sequence_step_of(step)]
    # A failure that other steps follow is a mistake that the agent got over.
    if steps and (outcome := steps[-1].outcome) and outcome.error:
        return [f"Step {steps[-1].number} failed and was the run's last action. The export ends before it."]
    return []
