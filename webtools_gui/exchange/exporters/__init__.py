"""Exports. To add one, write a function from a `Sequence` to an `Export` and list it in `FORMATS`."""

from collections.abc import Callable
from typing import NamedTuple

from webtools_gui.exchange.exporters.csharp import webtools_csharp
from webtools_gui.exchange.exporters.python import playwright_python, pytest_file
from webtools_gui.exchange.exporters.report import export_report, sequence_report
from webtools_gui.exchange.exporters.script import Export, Problem, gaps_in
from webtools_gui.exchange.exporters.typescript import playwright_typescript
from webtools_gui.exchange.exporters.webtools_python import webtools_python
from webtools_gui.exchange.sequences import dump_sequence
from webtools_gui.model.errors import FileFormatError, RunError
from webtools_gui.model.sequence import Sequence
from webtools_gui.redaction.sequences import mask_sequence

__all__ = [
    "FORMATS",
    "Export",
    "Problem",
    "export",
    "export_report",
    "export_sequence",
    "format_named",
    "gaps_in",
]


class Format(NamedTuple):
    name: str
    title: str
    suffix: str
    lexer: str
    """Pygments' name for its language."""
    write: Callable[[Sequence], Export]


FORMATS = {
    each.name: each
    for each in (
        Format("playwright-python", "Playwright script (Python)", ".py", "python", playwright_python),
        Format("pytest", "pytest test", ".py", "python", pytest_file),
        Format(
            "playwright-ts", "Playwright test (TypeScript)", ".spec.ts", "typescript", playwright_typescript
        ),
        Format("webtools-python", "WebTools script (Python)", ".py", "python", webtools_python),
        Format("webtools-csharp", "WebTools.NET program (C#)", ".cs", "csharp", webtools_csharp),
        Format("json", "Sequence (JSON)", ".json", "json", lambda sequence: Export(dump_sequence(sequence))),
        Format("html", "Report (HTML)", ".html", "html", sequence_report),
    )
}


def format_named(name: str) -> Format:
    if found := FORMATS.get(name.strip().lower()):
        return found
    raise FileFormatError(f"There is no format {name}. Choose one of {', '.join(FORMATS)}")


def export(sequence: Sequence, format_name: str) -> Export:
    """The text, and the steps that it does not repeat. For a run's report, use `export_report`.

    Raises `RunError` if there is nothing to repeat.
    """
    chosen, sequence = format_named(format_name), mask_sequence(sequence)
    gaps = gaps_in(sequence)
    if all(step.is_unrepeatable for step in sequence.steps):
        raise RunError(" ".join(["There is no step that an export can repeat.", *map(str, gaps)]))
    written = chosen.write(sequence)
    return Export(written.text, gaps + written.problems)


def export_sequence(sequence: Sequence, format_name: str) -> str:
    return export(sequence, format_name).text
