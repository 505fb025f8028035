import pytest

from webtools_gui.agent.events import RunOpened
from webtools_gui.exchange.sequences import read_sequence
from webtools_gui.model.sequence import Origin
from webtools_gui.sequencer.playback import Playback

ROWS = [{"path": "/a"}, {"path": "/missing"}, {"path": "/b"}]


@pytest.fixture
def visit(site):
    for path in ("/a", "/b"):
        site.page("Here", path)
    return read_sequence([{"Type": "Navigate", "Value": site.url + "{{path}}"}])


@pytest.mark.parametrize("keep_going", [False, True])
async def test_a_failed_row_is_the_last_unless_asked(bench, site, visit, keep_going):
    playback = Playback(bench, visit, rows=ROWS, keep_going=keep_going)
    await playback.play()
    assert len(site.received("/b")) == keep_going
    assert playback.failures == ["Row 2, step 1 failed: HTTP 404"]


async def test_a_stop_between_two_rows_ends_them_all(bench, site, visit):
    playback = Playback(bench, visit, rows=ROWS[::2])
    bench.subscribe(lambda event: event == RunOpened(None) and playback.stop())
    await playback.play()
    assert (len(site.received("/a")), site.received("/b"), bench.brain) == (1, [], None)


async def test_a_failure_gives_the_number_that_an_imported_step_has_elsewhere(bench, visit):
    step = visit.steps[0].model_copy(update={"origin": Origin(4)})
    playback = Playback(bench, visit.model_copy(update={"steps": (step,)}), rows=ROWS[1:2])
    await playback.play()
    assert playback.failures == ["Step 1 (imported as step 4) failed: HTTP 404"]
