"""Deleting and pruning runs, in all six stores and from the command line."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from typer.testing import CliRunner

import webtools_gui as w
from tests.support.stored_runs import blobs_of, decided
from webtools_gui.cli import app
from webtools_gui.model.batch import BatchHeader, PlannedTask
from webtools_gui.model.run import now
from webtools_gui.model.verdict import Verdict
from webtools_gui.stores import sqlite
from webtools_gui.stores.blobs import digest_of

SHARED = b"a screenshot that every run has"
PASSED = Verdict(judgement="passed")


async def save(store, run_id, days_ago, size=0, **more):
    run = (BatchHeader if "tasks" in more else w.Run)(
        id=run_id, updated_at=now() - timedelta(days=days_ago), **more
    )
    await store.save_step(run, decided(1), blobs_of(SHARED, random.Random(run_id).randbytes(size)))


async def ids_in(store):
    return sorted(run.id for run in await store.list_runs())


def ids_of(runs):
    return sorted(run.id for run in runs)


async def test_pruning_by_age_and_count_spares_what_is_being_written(store):
    for days in (1, 10, 20, 30, 40):
        await save(store, f"d{days}", days)
    async with store.lease("d30"):
        planned = await w.prune_runs(store, older_than=timedelta(days=5), keep=2, dry_run=True)
        assert len(await ids_in(store)) == 5
        done = await w.prune_runs(store, older_than=timedelta(days=5), keep=2)
    assert planned == done and (ids_of(done.deleted), ids_of(done.in_use)) == (["d20", "d40"], ["d30"])
    assert ids_of((await w.prune_runs(store, older_than=timedelta(days=15))).deleted) == ["d30"]
    await w.prune_runs(store, keep=1)
    assert (await ids_in(store), await store.load_steps("d10")) == (["d1"], [])
    assert await store.load_blob("d1", digest_of(SHARED)) == SHARED
    with pytest.raises(w.StoreError, match="missing"):
        await store.load_blob("d10", digest_of(SHARED))


async def test_a_batch_is_kept_or_deleted_whole(store):
    await save(store, "b", 30, tasks=(PlannedTask(name="t", times=3),))
    for number, days in ((1, 30), (2, 2), (7, 30)):  # The seventh is from when the batch had more.
        await save(store, f"b/t/{number}", days, verdict=PASSED)
    await save(store, "b/t/3", 30)
    await save(store, "b/of my own", 1)

    assert not (await w.prune_runs(store, older_than=timedelta(days=5))).deleted
    assert not (await w.prune_runs(store, keep=2)).deleted
    for wrong, words in (("b/t/1", "an attempt of the batch 'b'"), ("gone", "no run 'gone'")):
        with pytest.raises(w.RunError, match=words):
            await w.delete_runs(store, ["b/of my own", wrong])
    for busy in ("b", "b/t/3"):
        async with store.lease(busy):
            assert ids_of((await w.delete_runs(store, ["b"])).in_use) == ["b"]
    assert len(await ids_in(store)) == 6
    await w.prune_runs(store, keep=1)
    assert await ids_in(store) == ["b/of my own"]


@pytest.mark.parametrize("limits", [{}, {"keep": -1}, {"older_than": timedelta(days=-1)}])
async def test_pruning_needs_a_limit(limits):
    with pytest.raises(w.RunError, match="older_than"):
        await w.prune_runs("memory:", **limits)


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("kind", ["file", "sqlite", "sqlite of the first release"])
async def test_the_space_comes_back_while_another_process_has_the_store_open(tmp_path, opened, kind):
    (folder := tmp_path / "store").mkdir()
    url = folder.as_uri() if kind == "file" else f"sqlite:///{folder}/runs.db"
    if "release" in kind:
        shutil.copy(Path(__file__).parent / "format-1/runs.db", folder)
    other = await opened(url)
    for number in range(20):
        await save(other, f"r{number}", -number, 200_000)
    assert size_of(folder) > 4_000_000
    assert (await w.prune_runs(url, keep=2)).is_space_returned
    assert size_of(folder) < 500_000
    assert [run.id for run in await other.list_runs(1)] == ["r19"]
    await save(other, "later", 0)


async def test_a_large_old_sqlite_file_is_not_rewritten_under_a_running_agent(tmp_path, opened, monkeypatch):
    monkeypatch.setattr(sqlite, "_QUICKLY_REWRITTEN_BYTES", 1)
    path = shutil.copy(Path(__file__).parent / "format-1/runs.db", tmp_path)
    store = await opened(f"sqlite:///{path}")
    await save(store, "old", 9999, 200_000)
    await save(store, "running", 0)
    async with store.lease("running"):
        assert not (await w.delete_runs(store, "old")).is_space_returned
    assert (await w.prune_runs(store, keep=9)).is_space_returned
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA freelist_count").fetchone() == (0,)


async def test_a_run_with_a_damaged_header_can_be_deleted(tmp_path, opened):
    await save(await opened(url := (tmp_path / "runs").as_uri()), "hurt", 1)
    (header := next(tmp_path.glob("runs/*/run.jsonl"))).write_text("{\n")
    await w.delete_runs(url, ["hurt"])
    assert not header.parent.exists()


@pytest.fixture
async def three_runs(tmp_path, opened):
    store = await opened(url := f"sqlite:///{tmp_path}/runs.db")
    for days in (1, 10, 20):
        await save(store, f"d{days}", days)
    async with store.lease("d1"):
        yield url


def test_the_commands(three_runs):
    def webtools(*words):
        return CliRunner().invoke(app, [*words, "--store", three_runs])

    for wrong in (
        ["prune"],
        ["prune", "--older-than", "30"],
        ["prune", "--keep", "-1"],
        ["delete", "d10", "x"],
    ):
        assert webtools(*wrong).exit_code == 2
    planned = webtools("prune", "--older-than", "1w", "--dry-run")
    assert "d10  " in planned.stdout and "Would delete 2 runs." in planned.stderr
    assert "Deleted 1 run." in webtools("delete", "d10").stderr
    assert webtools("delete", "d1").exit_code == 1
    pruned = json.loads(webtools("prune", "--keep", "0", "--json").stdout)
    assert pruned == {"deleted": ["d20"], "in_use": ["d1"], "dry_run": False}


@pytest.mark.parametrize("start", ["sqlite:///", "file://"])
@pytest.mark.parametrize(
    "words", ["prune --keep 0", "delete a", "label a --name b", "compare a b", "diff a b", "resume a"]
)
def test_a_mistyped_path_is_named_and_makes_no_store(tmp_path, start, words):
    result = CliRunner().invoke(app, [*words.split(), "--store", f"{start}{tmp_path}/mistyped/runs"])
    assert result.exit_code == 2
    assert "There is no store at" in result.stderr and "mistyped/runs" in result.stderr
    assert not (tmp_path / "mistyped").exists()
