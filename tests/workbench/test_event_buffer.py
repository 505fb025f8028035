from tests.support.outside import until
from webtools_gui.agent.events import PageObserved, Status, StatusChanged
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.workbench.event_buffer import EventBuffer

EARLIER, LATER = (PageObserved(Snapshot(title=title)) for title in ("earlier", "later"))


async def test_a_call_s_latest_page_is_told_after_its_reply():
    heard = []
    event_buffer = EventBuffer(heard.append)
    event_buffer.call_began()
    event_buffer.emit(EARLIER)
    event_buffer.emit(LATER)
    event_buffer.call_ended()
    assert heard == []
    assert await until(lambda: heard) == [LATER]


async def test_a_pause_is_told_at_once_and_a_slow_call_before_it_ends():
    heard = []
    event_buffer = EventBuffer(heard.append)
    event_buffer.call_began()
    event_buffer.emit(EARLIER)
    event_buffer.emit(StatusChanged(Status.PAUSED))
    assert heard == [EARLIER, StatusChanged(Status.PAUSED)]
    event_buffer.call_began()
    event_buffer.emit(LATER)
    await until(lambda: heard[-1] == LATER)
