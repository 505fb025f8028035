import asyncio

from webtools_gui.browser.live import screencast


async def test_a_still_page_gets_the_boxes_that_came_too_late_for_its_picture(session, site, monkeypatch):
    await session.start(site.page("<button>Buy</button>"))
    frames = asyncio.Queue()
    monkeypatch.setattr(screencast, "_TRACKING_SECONDS", 0)
    running = asyncio.ensure_future(screencast.Screencast(session, frames.put_nowait, lambda: False).run())
    assert not (await frames.get()).boxes

    monkeypatch.setattr(screencast, "_TRACKING_SECONDS", 60)
    while not (boxes := (await frames.get()).boxes):
        pass
    running.cancel()
    assert list(boxes) == [1]
