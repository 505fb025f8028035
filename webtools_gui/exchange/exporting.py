"""Exporting whatever a file holds, or a stored run."""

from pathlib import Path

from webtools_gui.exchange.exporters import Export, Problem, export, export_report, format_named
from webtools_gui.exchange.opening import FileKind, Opened, open_file
from webtools_gui.stores.protocol import RunReader


async def export_file(path: Path, format_name: str) -> Export:
    """Its problems begin with the steps that were lost when another tool's file was read."""
    chosen = format_named(format_name)
    with await open_file(path) as opened:
        return await _export(opened, chosen.name)


async def export_run(reader: RunReader, run_id: str, format_name: str) -> Export:
    """The same as an export of its recording."""
    opened = Opened(FileKind.RECORDING, reader=reader, run_id=run_id)
    return await _export(opened, format_named(format_name).name)


async def _export(opened: Opened, name: str) -> Export:
    if name == "html" and opened.reader and opened.run_id is not None:
        return Export(await export_report(opened.reader, opened.run_id))
    result = export(await opened.numbered_sequence(), name)
    lost = tuple(Problem(warning) for warning in opened.warnings)
    return Export(result.text, lost + result.problems)
