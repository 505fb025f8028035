"""What the file store and the SQLite store leave on the disk."""

import os
import shutil
from pathlib import Path

import pytest

import webtools_gui as w
from tests.support.stored_runs import blobs_of, check_format_3, decided, finished, save_steps
from webtools_gui.stores import layout
from webtools_gui.stores.blobs import digest_of, load_page

RUN = w.Run(id="on disk")
LOCAL = ["file://{}/runs", "sqlite:///{}/runs.db"]


@pytest.fixture
async def files(tmp_path, opened):
    return await opened(tmp_path.as_uri())


@pytest.fixture
def folder(tmp_path):
    return tmp_path / layout.key_of(RUN.id)


@pytest.mark.parametrize("url", LOCAL)
async def test_format_1_still_opens(url, tmp_path, opened):
    shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "copy")
    store = await opened(url.format(tmp_path / "copy"))

    (run,) = await store.list_runs()
    assert (run.id, run.goal, run.steps) == ("plans/2026", "find the plans", 2)
    first, second = await store.load_steps(run.id)
    assert first.outcome.records == ({"plan": "Seedling", "price": 9},)
    assert (await load_page(store, run.id, first.before)).content == "Seedling: $9"
    assert (second.decision.operation.element_index, second.outcome) == (1, None)
    async with store.lease(run.id):
        await store.save_step(run, finished(second), {})
    assert await store.load_steps(run.id) == [first, finished(second)]


@pytest.mark.parametrize("url", LOCAL)
async def test_format_2_still_opens(url, tmp_path, opened):
    shutil.copytree(Path(__file__).parent / "format-2", tmp_path / "copy")
    store = await opened(url.format(tmp_path / "copy"))

    (run,) = await store.list_runs()
    _, drag, failed = await store.load_steps(run.id)
    assert drag.decision.describe() == 'Drag "Birch" to "Done"'
    page = await load_page(store, run.id, drag.after)
    assert page.content == "Done\n\nBirch" and '[2] div: "Birch" draggable' in page.describe()
    assert failed.outcome.error_kind == "missing_index"


@pytest.mark.parametrize("url", LOCAL)
async def test_format_3_still_opens(url, tmp_path, opened):
    shutil.copytree(Path(__file__).parent / "format-3", tmp_path / "copy")
    await check_format_3(await opened(url.format(tmp_path / "copy")))


@pytest.mark.parametrize("url", LOCAL)
async def test_a_store_made_by_a_later_release_is_refused(url, tmp_path, opened, monkeypatch):
    with monkeypatch.context() as later_release:
        later_release.setattr(layout, "FORMAT", 99)
        await opened(url.format(tmp_path))
    with pytest.raises(w.StoreError, match="format 99"):
        await opened(url.format(tmp_path))


@pytest.mark.parametrize("url", LOCAL)
async def test_everything_is_private_to_the_user(url, tmp_path, opened):
    umask = os.umask(0)
    try:
        store = await opened(url.format(tmp_path / "new" / "parents"))
        async with store.lease(RUN.id):
            await store.save_step(RUN, decided(1), blobs_of(b"cookies"))
    finally:
        os.umask(umask)
    assert {path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")} == {0o600, 0o700}


async def test_a_half_written_entry_loses_only_itself(files, folder):
    first, second = await save_steps(files, RUN, 2)
    path = folder / "steps" / "000002.jsonl"
    decision = path.read_bytes()
    await files.save_step(RUN, finished(second), {})
    whole = path.read_bytes()

    for size in [*range(0, len(whole), 37), len(decision) - 1, len(decision), len(whole) - 1]:
        path.write_bytes(whole[:size])
        assert await files.load_steps(RUN.id) == ([first] if size < len(decision) else [first, second])
        await files.save_step(RUN, finished(second), {})
        assert await files.load_steps(RUN.id) == [first, finished(second)]


async def test_the_header_file_stays_small_and_keeps_the_version_before(files, folder):
    path = folder / "run.jsonl"
    await files.save_run(RUN)
    for steps in range(1, 12):
        await files.save_run(RUN.model_copy(update={"goal": "g" * 10_000, "steps": steps}))
        whole = path.read_bytes()
        assert len(whole) < 50_000
        path.write_bytes(whole[:-5])
        assert (await files.load_run(RUN.id)).steps == steps - 1
        path.write_bytes(whole)


async def test_damage_is_named_and_spares_the_other_runs(files, folder, caplog):
    other = w.Run(id="other")
    await files.save_run(other)
    await save_steps(files, RUN, 3)
    await files.save_step(RUN, decided(4), blobs_of(b"content"))
    (folder / "run.jsonl").write_text("[]\n")
    (folder / "steps" / "000001.jsonl").write_bytes(b"\xff\n")
    (folder / "steps" / "000003.jsonl").unlink()
    next((folder / "blobs").iterdir()).write_bytes(b"changed")

    assert await files.list_runs() == [other]
    assert folder.name in caplog.text
    for reading, message in [
        (files.load_run(RUN.id), "The header of run 'on disk' is damaged"),
        (files.load_steps(RUN.id), "Step 1 of run 'on disk' is damaged"),
        (files.load_steps(RUN.id, 2), "Step 3 of run 'on disk' is missing"),
        (files.load_blob(RUN.id, digest_of(b"content")), "Blob .* is damaged"),
    ]:
        with pytest.raises(w.StoreError, match=message):
            await reading
    await files.delete_run(RUN.id)
    assert not folder.exists()


async def test_a_blob_cannot_name_a_path(files):
    with pytest.raises(w.StoreError, match="SHA-256"):
        await files.save_step(RUN, decided(1), {"../../outside": b""})


@pytest.mark.parametrize(
    ("url", "cause"), [("sqlite:///{}", "not a database"), ("file://{}", "not a folder")]
)
async def test_a_file_of_another_kind_is_left_alone(url, cause, tmp_path, opened):
    notes = tmp_path / "notes.txt"
    notes.write_text("my notes\n" * 100)
    with pytest.raises(w.StoreError, match=cause):
        await opened(url.format(notes))
    assert notes.read_text() == "my notes\n" * 100
