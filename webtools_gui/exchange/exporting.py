"""Exporting whatever a file holds."""

from pathlib import Path

from webtools_gui.exchange.exporters import Export, Problem, export, export_report, format_named
from webtools_gui.exchange.opening import open_file


async def export_file(path: Path, format_name: str) -> Export:
    """Its problems begin with the steps that were lost when another tool's file was read."""
    chosen = format_named(format_name)
    with await open_file(path) as opened:
        if chosen.name == "html" and opened.reader and opened.run_id is not None:
            return Export(await export_report(opened.reader, opened.run_id))
        result = export(await opened.numbered_sequence(), chosen.name)
        lost = tuple(Problem(warning) for warning in opened.warnings)
        return Export(result.text, lost + result.problems)
