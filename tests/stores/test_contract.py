"""What all six stores do alike."""

import asyncio
import random
from datetime import timedelta

import pytest

import webtools_gui as w
from tests.support.stored_runs import blobs_of, decided, finished, save_steps
from webtools_gui.runs.labels import label_changes, label_stored
from webtools_gui.stores import layout
from webtools_gui.stores.blobs import digest_of

RUN = w.Run(id="plans", goal="find the plans")
AWKWARD_IDS = [
    *["", " ", ".", "..", "../../outside", "/a/b", "a\\b", "a", "A", "a ", "CON", "store", "run", "*", "%"],
    *["é", "e\u0301", "🌳", "a\0b", "a\nb", "'; DROP TABLE webtools; --", '{"$ne": 1}', "a?b#c", "\udcff"],
    *["x" * 5000, "x" * 5000 + "y"],
]


def spy(store, method, monkeypatch):
    """The entry names that reach the store's backend through `method`."""
    backend, names = store._database._backend, []
    original = getattr(backend, method)
    monkeypatch.setattr(
        backend, method, lambda run, some, *rest: names.extend(some) or original(run, some, *rest)
    )
    return names


async def test_an_unknown_run_is_absent(store):
    assert await store.load_run("nothing") is None
    assert await store.load_steps("nothing") == []
    assert not await store.is_leased("nothing")
    await store.delete_run("nothing")
    assert await store.list_runs() == []


async def test_more_calls_at_once_than_a_client_has_connections_wait_their_turn(store):
    await store.save_run(RUN)
    assert await asyncio.gather(*(store.load_run(RUN.id) for _ in range(150))) == [RUN] * 150


async def test_a_name_and_a_verdict_are_kept_and_leave_the_rest_of_the_header(store):
    await store.save_run(RUN)
    await label_stored(store, RUN.id, label_changes("With a hint", "passed", "Right price"))
    [run] = await store.list_runs()
    assert (run.title, run.review.judgement, run.review.reason) == ("With a hint", "passed", "Right price")
    assert run.model_copy(update={"name": "", "review": None}) == RUN
    assert not await store.is_leased(RUN.id)


async def test_an_outcome_replaces_its_decision(store):
    step = decided(1, "line\nbreak \u2028 \0 🌳")
    await store.save_step(RUN, step, {})
    assert await store.load_steps(RUN.id) == [step]

    done = finished(step, {"$price": 9.5, "a.b": [None, {"big": 2**70}], "half": "\ud83c"})
    header = RUN.model_copy(update={"steps": 1, "records": 1})
    await store.save_step(header, done, {})
    assert await store.load_steps(RUN.id) == [done]
    assert await store.load_run(RUN.id) == header


async def test_steps_load_by_range_without_reading_the_rest(store, monkeypatch):
    steps = await save_steps(store, RUN, 101)
    assert await store.load_steps(RUN.id) == steps
    assert await store.load_steps(RUN.id, 12) == steps[11:]
    assert await store.load_steps(RUN.id, 100, 5) == steps[99:]
    assert await store.load_steps(RUN.id, 102) == []
    assert await store.load_steps(RUN.id, 1, 0) == []

    read = spy(store, "read", monkeypatch)
    assert await store.load_steps(RUN.id, 9, 3) == steps[8:11]
    assert len(read) == 3

    await store.delete_run(RUN.id)
    assert await store.load_steps(RUN.id, 101) == []
    assert await store.list_runs() == []


async def test_runs_are_listed_latest_first(store):
    runs = [w.Run(id=f"run {age}", updated_at=RUN.updated_at - timedelta(hours=age)) for age in range(30)]
    for run in random.Random(0).sample(runs, len(runs)):
        await store.save_run(run)
    assert await store.list_runs() == runs


async def test_any_text_is_a_run_id(store):
    for position, run_id in enumerate(AWKWARD_IDS):
        async with store.lease(run_id):
            await store.save_step(w.Run(id=run_id), decided(1, str(position)), {})
    assert sorted(run.id for run in await store.list_runs()) == sorted(AWKWARD_IDS)
    for position, run_id in enumerate(AWKWARD_IDS):
        assert [step.decision.reason for step in await store.load_steps(run_id)] == [str(position)]
        await store.delete_run(run_id)
    assert await store.list_runs() == []


async def test_blobs_of_any_size_come_back(store):
    piece = layout.PIECE_BYTES
    blobs = blobs_of(*(random.Random(size).randbytes(size) for size in (0, 1, piece, piece + 1, 17_000_000)))
    await store.save_step(RUN, decided(1), blobs)
    for digest, data in blobs.items():
        assert await store.load_blob(RUN.id, digest) == data


async def test_a_step_may_have_many_blobs(store):
    blobs = blobs_of(*(b"%d" % number for number in range(120)))
    await store.save_step(RUN, decided(1), blobs)
    assert {digest: await store.load_blob(RUN.id, digest) for digest in blobs} == blobs


async def test_a_step_or_header_may_be_larger_than_an_item(store):
    run, step = w.Run(id="large", goal="g" * 2_500_000), finished(decided(1), {"text": "é" * 1_500_000})
    await store.save_step(run, step, {})
    assert await store.load_steps(run.id) == [step]
    assert await store.list_runs() == [run]


async def test_a_blob_is_written_once(store, monkeypatch):
    await store.save_step(RUN, decided(1), blobs_of(b"same"))
    written = spy(store, "write", monkeypatch)
    await store.save_step(RUN, decided(2), blobs_of(b"same", b"new"))
    assert written == [layout.piece_name(digest_of(b"new")), layout.step_name(2), "run"]


@pytest.mark.parametrize("digest", [digest_of(b"absent"), "../run"])
async def test_a_missing_blob_is_an_error(store, digest):
    await store.save_run(RUN)
    with pytest.raises(w.StoreError, match="is missing"):
        await store.load_blob(RUN.id, digest)


async def test_deleting_a_run_leaves_the_others(store):
    other, blobs = w.Run(id="other"), blobs_of(b"shared")
    for run in (RUN, other):
        await store.save_step(run, decided(1), blobs)
    await store.delete_run(RUN.id)

    assert await store.list_runs() == [other]
    assert await store.load_blob(other.id, digest_of(b"shared")) == b"shared"
    assert await store.load_steps(RUN.id) == []
    with pytest.raises(w.StoreError):
        await store.load_blob(RUN.id, digest_of(b"shared"))

    await store.save_step(RUN, decided(1), blobs)
    assert await store.load_blob(RUN.id, digest_of(b"shared")) == b"shared"


async def test_a_leased_run_has_one_driver_and_cannot_be_deleted(store):
    async with store.lease(RUN.id), store.lease("other"):
        assert await store.is_leased(RUN.id)
        with pytest.raises(w.RunError, match="in use"):
            async with store.lease(RUN.id):
                pass
        with pytest.raises(w.RunError, match="in use"):
            await store.delete_run(RUN.id)
        await store.save_run(RUN)
    assert not await store.is_leased(RUN.id)
    assert await store.list_runs() == [RUN]


async def test_writes_may_overlap(store):
    steps = [decided(number) for number in range(1, 7)]
    async with store.lease(RUN.id):
        await asyncio.gather(*(store.save_step(RUN, step, blobs_of(b"same")) for step in steps))
    assert await store.load_steps(RUN.id) == steps


async def test_a_newer_format_is_refused(store, monkeypatch):
    run = w.Run(id="newer")
    with monkeypatch.context() as later_release:
        later_release.setattr(layout, "FORMAT", 99)
        await store.save_step(run, decided(1), {})
    for reading in (store.load_run(run.id), store.load_steps(run.id), store.list_runs()):
        with pytest.raises(w.StoreError, match=r"format 99.*Upgrade WebTools"):
            await reading
    await store.delete_run(run.id)


async def test_a_replaced_blob_is_read_as_its_successor_until_it_is_saved_again(store):
    run, old, new = w.Run(id="run"), b"old" * 200_000, b"new"
    [old_digest], [new_digest] = blobs_of(old), blobs_of(new)
    await store.save_step(run, decided(1), blobs_of(old))
    await store.save_step(run, decided(1), blobs_of(new))
    await store.erase_replaced(run.id, [1], {old_digest: new_digest})
    assert await store.load_blob(run.id, old_digest) == new

    await store.save_step(run, decided(2), blobs_of(old))
    assert await store.load_blob(run.id, old_digest) == old


async def test_the_latest_runs_are_listed_without_the_others(store):
    for run_id in ("a", "b", "c", "d", "b"):
        await store.save_run(w.Run(id=run_id))
    await store.delete_run("d")
    assert [run.id for run in await store.list_runs(2)] == ["b", "c"]
    assert [run.id for run in await store.list_runs(9)] == ["b", "c", "a"]
