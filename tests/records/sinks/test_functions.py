import io

import pytest

import webtools_gui as w
from webtools_gui.records.sinks import CsvSink, as_sink, process


async def test_a_plain_or_async_function_gets_each_key_once():
    got = []

    async def later(record):
        got.append(record)

    for sink in (as_sink(got.append), as_sink(later)):
        for key in "aab":
            await sink.write(key, {"key": key})
    assert got == [{"key": "a"}, {"key": "b"}] * 2


async def test_a_function_that_failed_gets_the_record_again():
    got, answers = [], [1, 0]
    sink = as_sink(lambda record: got.append(record["n"] / answers.pop()))
    with pytest.raises(ZeroDivisionError):
        await sink.write("key", {"n": 2})
    await sink.write("key", {"n": 2})
    assert got == [2]


def test_what_is_a_sink(tmp_path):
    sink = CsvSink(tmp_path / "any name")
    assert as_sink(sink) is sink
    with pytest.raises(w.FileFormatError, match=r"\.jsonl or \.csv"):
        as_sink("out.xlsx")
    with pytest.raises(TypeError, match="A sink is"):
        as_sink(io.StringIO())


async def test_processors_change_or_drop_a_copy():
    async def tag(record):
        record["tags"].append("seen")
        return record

    processors = [lambda record: record if record["keep"] else None, tag]
    record = {"keep": True, "tags": []}
    assert await process(record, processors) == {"keep": True, "tags": ["seen"]}
    assert record["tags"] == []
    assert await process({"keep": False}, processors) is None
    with pytest.raises(w.RunError, match="a dict or None, not bool"):
        await process(record, [bool])
