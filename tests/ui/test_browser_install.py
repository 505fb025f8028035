import psutil

from tests.support.desktop import is_alive
from tests.support.downloads import downloads  # noqa: F401
from tests.support.window import until
from webtools_gui.ui.start.browser_install import BrowserOffer


async def test_a_browser_is_fetched_after_a_failure_and_a_cancel_and_the_demo_opens(window, downloads):  # noqa: F811
    async with window(cdp_url=None) as person:
        offer, percentages = person.context.part(BrowserOffer), set()
        offer.progress.valueChanged.connect(percentages.add)
        await person.click("Try the demo shop")
        assert "No browser was found" in offer.text
        assert downloads.requests == []

        downloads.status = 503
        await person.click("Fetch a browser")
        assert "could not be fetched" in offer.text and "503" in offer.text

        downloads.status, before = 200, set(psutil.Process().children(recursive=True))
        downloads.open.clear()
        downloads.requests.clear()
        person.press("Fetch a browser")
        await until(lambda: downloads.requests)
        installers = set(psutil.Process().children(recursive=True)) - before
        await person.click("Cancel the download")
        await until(lambda: installers and not any(map(is_alive, installers)))

        downloads.open.set()
        await person.click("Fetch a browser")
        assert 100 in percentages and len(percentages) > 3
        assert not offer.isVisible()
        assert "Pricing" in person.context.page.content
