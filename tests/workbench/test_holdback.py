from tests.support.outside import until
from webtools_gui.engine.events import PageObserved, Status, StatusChanged
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.workbench.holdback import Holdback

EARLIER, LATER = (PageObserved(Snapshot(title=title)) for title in ("earlier", "later"))


async def test_a_call_s_latest_page_is_told_after_its_reply():
    heard = []
    holdback = Holdback(heard.append)
    holdback.call_began()
    holdback.tell(EARLIER)
    holdback.tell(LATER)
    holdback.call_ended()
    assert heard == []
    assert await until(lambda: heard) == [LATER]


async def test_a_pause_is_told_at_once_and_a_slow_call_before_it_ends():
    heard = []
    holdback = Holdback(heard.append)
    holdback.call_began()
    holdback.tell(EARLIER)
    holdback.tell(StatusChanged(Status.PAUSED))
    assert heard == [EARLIER, StatusChanged(Status.PAUSED)]
    holdback.call_began()
    holdback.tell(LATER)
    await until(lambda: heard[-1] == LATER)
