import base64

import pytest
from bs4 import BeautifulSoup

import webtools_gui as w
from tests.support.files import sequence, stored_run
from webtools_gui.exchange.exporters import FORMATS, export, export_report, export_sequence
from webtools_gui.exchange.exporting import export_run
from webtools_gui.model.sequence import Sequence, SequenceStep
from webtools_gui.stores.blobs import Blobs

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


async def test_what_a_record_lacks_is_a_warning_in_every_format():
    store = await stored_run(3)
    run, steps = await store.load_run("run"), await store.load_steps("run")
    scripted = w.Act(operation=w.BrowserOperation(type="Unrepeatable", value="It ran a <script>"))
    lacking = run.model_copy(update={"warnings": ("A browser was not seen.",)})
    await store.save_step(lacking, steps[1].model_copy(update={"decision": scripted}), Blobs())
    for name in FORMATS:
        exported = await export_run(store, "run", name)
        problems = set(map(str, exported.problems))
        assert {"A browser was not seen.", "Step 2 cannot be repeated: It ran a <script>"} <= problems
        assert "A browser was not seen." in exported.text and "It ran a " in exported.text
    with pytest.raises(w.RunError, match=r"no step that an export can repeat.*It ran a <script>"):
        export(Sequence(steps=(SequenceStep(operation=scripted.operation),)), "pytest")
