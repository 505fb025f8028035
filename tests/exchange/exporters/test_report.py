import base64

from bs4 import BeautifulSoup

from tests.support.files import sequence, stored_run
from webtools_gui.exchange.exporters import export_report, export_sequence

MARKUP = '"><script>x</script><img src=//a.test onerror=x>{{7*7}}<!--'


async def test_a_report_shows_each_step_and_leads_to_the_failure():
    page = BeautifulSoup(await export_report(await stored_run(3), "run"), "html.parser")
    assert [heading.text for heading in page.select("h2")] == [
        f'{number}. Click "Words"' for number in (1, 2, 3)
    ]
    images = [base64.b64decode(image["src"].removeprefix("data:image/jpeg;base64,")) for image in page("img")]
    assert images == [b"\xff\xd8 page 1", b"\xff\xd8 page 2", b"\xff\xd8 page 3"]
    assert page.select_one(page.header.a["href"])["class"] == ["failed"]


async def test_a_pages_markup_stays_text():
    planned = sequence({"Type": "Navigate", "Value": MARKUP, "Reason": MARKUP}, Title=MARKUP)
    ran = await export_report(await stored_run(1, text=MARKUP), "run")
    for report in (ran, export_sequence(planned, "html")):
        page = BeautifulSoup(report, "html.parser")
        assert page.h1.text == MARKUP
        assert not page.select("script, [onerror], [src]:not([src^=data]), [href]:not([href^='#'])")
