import pytest

import webtools_gui as w
from tests.support.scripted import Scripted, click
from webtools_gui.exchange.opening import open_file
from webtools_gui.exchange.recording_file import save_recording


async def test_a_name_and_a_verdict_go_into_a_recording_and_not_into_a_fork(
    bench, finished_run, stall, tmp_path
):
    view = await finished_run(stall, Scripted(click("Prices")))
    await bench.label(view, name=" First\ntry ", verdict="failed", reason="No records")
    await save_recording(view.reader, view.run.id, tmp_path / "run.webtools")
    with await open_file(tmp_path / "run.webtools") as file:
        recorded = await w.RunView.open(file.reader, file.run_id)
        review = recorded.run.review
        assert (recorded.run.title, review.judgement, review.reason) == ("First try", "failed", "No records")
        with pytest.raises(w.RunError, match="Its file is never changed"):
            await bench.label(recorded, name="Another")

    await bench.fork(view, 1)
    assert (bench.view.run.name, bench.view.run.standing_verdict) == ("", None)
    await bench.label(view, verdict="none")
    stored = await view.reader.load_run(view.run.id)
    assert (stored.name, stored.review, stored.steps) == ("First try", None, 2)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"verdict": "broken"}, "passed, failed or none"),
        ({"reason": "Why not"}, "needs the verdict"),
        ({"name": "x" * 201}, "at most 200"),
    ],
)
async def test_a_wrong_label_is_refused(given, cause):
    async with w.Workbench(store="memory:") as bench:
        with pytest.raises(w.RunError, match=cause):
            await bench.label(w.RunView(await bench.store(), w.Run(id="any")), **given)
