import re
from pathlib import Path

from webtools_gui.exchange import archive, reading
from webtools_gui.exchange.exporters import FORMATS, export
from webtools_gui.exchange.sequences import parse_sequence

DOCS = Path(__file__).parents[2] / "docs"
EXPORT, FILES = ((DOCS / name).read_text(encoding="utf-8") for name in ("export.md", "file-formats.md"))


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]


def test_the_sequence_gives_the_script_that_is_shown():
    script = export(parse_sequence(example(EXPORT, "json")), "playwright-python")
    assert example(EXPORT, "python") in script.text


def test_the_example_of_the_format_exports_whole():
    sequence = parse_sequence(example(FILES, "json"))
    assert sequence.parameters == ["shop"]
    assert not export(sequence, "pytest").problems


def test_the_manual_has_every_format_and_the_real_limits():
    assert [name for name in FORMATS if f"| `{name}` |" not in EXPORT] == []
    sizes = [f"{size // 2**20:,} MB" for size in (reading.MAX_JSON_BYTES, archive.MAX_BYTES)]
    for limit in (*sizes, f"{reading.MAX_OPERATIONS:,}", f"{reading.MAX_JSON_VALUES:,}"):
        assert f"| {limit} |" in FILES
