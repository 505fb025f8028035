import asyncio
import csv
import json
import subprocess
import sys
from datetime import date

import pytest

import webtools_gui as w
from tests.records.sinks.killed import RECORDS, write_records
from tests.support.stored_runs import files_limited_to
from webtools_gui.records.sinks import as_sink


@pytest.fixture(params=[".jsonl", ".csv"])
def path(request, tmp_path):
    return tmp_path / f"out{request.param}"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def records_of(path):
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_bytes().splitlines()]
    header, *rows = rows_of(path)
    return [{name: cell for name, cell in zip(header, row, strict=True) if cell} for row in rows]


async def write(path, *records):
    for key, record in enumerate(records):
        await as_sink(path).write(str(key), record)


async def test_a_record_is_written_once_whenever_the_process_is_killed(path, pytestconfig):
    command = [sys.executable, "-m", "tests.records.sinks.killed", path.parent, path.suffix]
    subprocess.run(command, cwd=pytestconfig.rootpath, check=True)
    outputs = list(path.parent.glob(f"*{path.suffix}"))
    assert len(outputs) > 100
    for output in outputs:
        await write_records(output)
        assert records_of(output) == RECORDS, output.name


async def test_a_write_that_the_disk_cut_short_is_taken_back(path):
    first, second = {"text": "a" * 100_000}, {"text": "b" * 100_000}
    await write(path, first)
    with pytest.raises(w.RunError, match=f"Cannot write records to .*{path.name}"), files_limited_to(150_000):
        await write(path, first, second)
    assert records_of(path) == [first]
    await write(path, first, second)
    assert records_of(path) == [first, second]


async def test_several_sinks_share_a_file(path):
    records = [{f"column {number % 3}": str(number)} for number in range(8)]
    await asyncio.gather(*(write(path, *records) for _ in range(3)))
    assert records_of(path) == records


async def test_a_deleted_file_is_filled_again(path):
    await write_records(path)
    path.unlink()
    await write_records(path)
    assert records_of(path) == RECORDS


async def test_no_records_make_an_empty_file(path):
    await as_sink(path).close()
    assert path.read_bytes() == b""


async def test_a_file_in_utf_16_is_refused_unchanged(path):
    path.write_text("name\n", encoding="utf-16")
    with pytest.raises(w.RunError, match="Save it as UTF-8"):
        await write_records(path)
    assert path.read_text(encoding="utf-16") == "name\n"


async def test_json_lines_go_after_what_is_there_and_are_always_json(tmp_path):
    path = tmp_path / "out.jsonl"
    path.write_text('{"mine": 1}')
    await write(path, {"text": "é\n\ud83c", "day": date(2026, 1, 2), "ratio": float("nan")})
    assert records_of(path) == [{"mine": 1}, {"text": "é\n\ud83c", "day": "2026-01-02", "ratio": None}]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+A1", "@SUM(A1)", "\t1", "\r1", " =1", "\n=1", "＝1"])
async def test_a_cell_or_header_never_becomes_a_formula(text, tmp_path):
    path = tmp_path / "out.csv"
    await write(path, {text: text}, {text: "plain", f"'{text}": -5})
    assert rows_of(path) == [[f"'{text}", f"''{text}"], [f"'{text}", ""], ["plain", "-5"]]


async def test_new_keys_become_columns(tmp_path):
    path = tmp_path / "new" / "out.csv"
    long = 'two\r\n"lines", ' * 20_000
    await write(path, {"a": long}, {"b": [1, "é"], "a": None}, {"c": True, "a": 1.5})
    assert rows_of(path) == [["a", "b", "c"], [long, "", ""], ["", '[1, "é"]', ""], ["1.5", "", "true"]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b'\xef\xbb\xbfname\r\n"Oak"', b'\xef\xbb\xbfname,price\r\n"Oak",\r\nFern,4\r\n'),
        (b"\nname\n\nH\xeatre\n", b"name,price\nH\xeatre,\nFern,4\n"),
        (b"price,name\n=1+1,Oak", b"price,name\n=1+1,Oak\n4,Fern\n"),
        (b"name\nOak,stray\n", b"name,,price\nOak,stray,\nFern,,4\n"),
        (b'a;b\n"1;2";3\n', b'a;b,name,price\n"1;2";3,,\n,Fern,4\n'),
    ],
)
async def test_a_csv_file_keeps_what_its_owner_saved(before, after, tmp_path):
    path, link = tmp_path / "mine.csv", tmp_path / "link.CSV"
    path.write_bytes(before)
    path.chmod(0o640)
    link.symlink_to(path)
    await write(link, {"name": "Fern", "price": 4})
    assert path.read_bytes() == after
    assert path.stat().st_mode & 0o777 == 0o640
