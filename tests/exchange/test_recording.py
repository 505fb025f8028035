import json
import zipfile

import pytest

import webtools_gui as w
from tests.support.files import COOKIE, SAMPLES, stored_run
from tests.support.stored_runs import check_format_3
from webtools_gui.exchange.opening import FileKind, open_file
from webtools_gui.exchange.reading import MAX_JSON_BYTES
from webtools_gui.exchange.recording_file import save_recording
from webtools_gui.stores.blobs import load_page


@pytest.fixture
async def store():
    return await stored_run(3)


@pytest.fixture
async def path(store, tmp_path):
    await save_recording(store, "run", tmp_path / "run.webtools")
    return tmp_path / "run.webtools"


def entries_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, changes, method=zipfile.ZIP_DEFLATED):
    entries = entries_of(path) | changes
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as archive:
        for name, data in entries.items():
            if data is not None:
                archive.writestr(name, data)


async def test_a_recording_holds_the_run_but_not_its_cookies(store, path):
    assert not any(COOKIE.encode() in data for data in entries_of(path).values())
    with await open_file(path.rename(path.with_name("any name.txt"))) as opened:
        assert opened.kind is FileKind.RECORDING
        assert await opened.reader.load_run("run") == await store.load_run("run")
        steps = await opened.reader.load_steps("run")
        assert steps == [step.model_copy(update={"state": None}) for step in await store.load_steps("run")]
        assert await opened.reader.load_steps("run", 2, 1) == steps[1:2]
        assert await load_page(opened.reader, "run", steps[2].after) == await load_page(
            store, "run", steps[2].after
        )


async def test_a_step_is_read_only_when_it_is_asked_for(path):
    first, _, third = entries_of(path)["steps.jsonl"].splitlines()
    rewrite(path, {"steps.jsonl": b"\xef\xbb\xbf" + b"\r\n\r\n".join([first, b"{}", third])})
    with await open_file(path) as opened:
        assert [step.number for step in await opened.reader.load_steps("run", 3)] == [3]
        with pytest.raises(w.FileFormatError, match="Step 2 is damaged: number"):
            await opened.reader.load_steps("run")


async def test_a_changed_blob_is_refused(path):
    name = next(name for name in entries_of(path) if name.startswith("blobs/"))
    rewrite(path, {name: b"other"})
    with await open_file(path) as opened, pytest.raises(w.FileFormatError, match="does not match"):
        await opened.reader.load_blob("run", name.removeprefix("blobs/"))


@pytest.mark.parametrize("share", [0.001, 0.5, 0.999])
async def test_a_cut_off_file_is_refused(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    with pytest.raises(w.FileFormatError, match="cut off"):
        await open_file(path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            lambda: {"manifest.json": json.dumps({"format": "webtools-recording", "version": 99})},
            "version 99, newer",
        ),
        (lambda: {"manifest.json": '{"version": 7}'}, "another program's"),
        (lambda: {"steps.jsonl": None}, "not a recording"),
        (lambda: {"steps.jsonl": bytes(MAX_JSON_BYTES + 1)}, "limit is 128 MB"),
    ],
)
async def test_what_cannot_be_read_is_refused_on_opening(path, changes, message):
    rewrite(path, changes())
    with pytest.raises(w.FileFormatError, match=message):
        await open_file(path)


async def test_a_failed_save_leaves_the_earlier_file(path):
    before = path.read_bytes()
    (damaged := path.with_name("damaged")).write_bytes(before)
    rewrite(damaged, {max(name for name in entries_of(path) if name.startswith("blobs/")): None})
    with await open_file(damaged) as opened, pytest.raises(w.FileFormatError, match="lacks blobs/"):
        await save_recording(opened.reader, "run", path)
    assert path.read_bytes() == before
    assert sorted(file.name for file in path.parent.iterdir()) == ["damaged", "run.webtools"]


async def test_the_first_format_still_opens():
    with await open_file(SAMPLES / "recording-1.webtools") as opened:
        steps = await opened.reader.load_steps(opened.run_id)
        page = await load_page(opened.reader, opened.run_id, steps[1].after)
        described = [step.describe() for step in (await opened.sequence()).steps]
    assert described[1:] == ['Fill "Password" with "{{secret:PASSWORD}}"', 'Click "Enter"']
    assert [element.text for element in page.elements] == ["Password", "Enter"]
    assert page.screenshot.startswith("/9j/")
    assert "not found" in steps[-1].outcome.error


async def test_the_second_format_still_opens():
    with await open_file(SAMPLES / "recording-2.webtools") as opened:
        steps = await opened.reader.load_steps(opened.run_id)
        page = await load_page(opened.reader, opened.run_id, steps[1].after)
        _, drag, click, select = (step.operation for step in (await opened.sequence()).steps)
    assert drag.describe() == 'Drag "Birch" to "Done"'
    assert (click.button, click.offset, select.values) == ("right", (22, 5), ("Pear", "Plum"))
    assert '[2] div: "Birch" draggable' in page.describe() and page.screenshot.startswith("/9j/")
    assert steps[-1].outcome.error_kind == "missing_index"


async def test_the_third_format_still_opens():
    with await open_file(SAMPLES / "recording-3.webtools") as opened:
        await check_format_3(opened.reader)
