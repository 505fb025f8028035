import json

from tests.support import scripts, tour
from tests.support.scripted import act, click


async def test_each_index_is_looked_up_in_the_snapshot(site, session, options, cdp_url, tmp_path):
    tour.serve(site)
    steps = [click('in row "Birch"'), click('in row "Birch bark"'), click("Plans"), act("Back")]
    sequence = await tour.record(f"{site.url}/home", steps, options, cdp_url)
    page = await session.start(f"{site.url}/home")
    elements = [
        {"Index": 100 + each.index, "Tag": each.tag.upper(), "Text": each.text, "Href": each.href}
        for each in page.elements
    ]
    (tmp_path / "page.json").write_text(json.dumps({"Content": page.content, "Elements": elements}))
    printed = scripts.succeeded(scripts.run(scripts.compile_csharp(sequence, tmp_path), tmp_path))
    sent = [(line["Type"], line["ElementIndex"]) for line in map(json.loads, printed.split("\n")[:5])]
    assert sent == [("Navigate", None), ("Click", 106), ("Click", 107), ("Click", 101), ("Back", None)]
