"""A login and a checkout from end to end: built by hand, replayed, exported and healed."""

import asyncio
import base64
import io
import os
import re
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.scripts import run, succeeded
from tests.support.sequence_panel import (
    add_form,
    command,
    details,
    expect_at,
    middle_of,
    open_file,
    report,
    rows,
)
from webtools_gui.demo import EMAIL, PASSWORD
from webtools_gui.exchange.exporters import FORMATS


async def build_checkout(person, shop):
    await add_form(person, "Fill", '"Email"', EMAIL)
    await add_form(person, "Fill", '"Password"', PASSWORD)
    await add_form(person, "Click", 'button: "Sign in"')
    await add_form(person, "Navigate", value=f"{shop.url}/cart/sample")
    await add_form(person, "Click", '"Remove" in row "Fern')
    await add_form(person, "Click", '"Go to checkout"')
    await add_form(person, "Fill", '"Full name"', "Ada")
    await add_form(person, "Fill", '"Address"', "1 Elm Row")
    await person.click("Select form")
    await person.choose("Element", '"Country"')
    await person.choose("Option", "Japan")
    await person.click("Run and add")
    await add_form(person, "Click", '"Place order"')
    await expect_at(person, *await middle_of(person, "h1"), "The page shows")


def contents(*folders):
    """Every byte under the folders, with archives and inlined data unpacked."""
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        yield path, (data := path.read_bytes())
        for inlined in re.findall(rb"base64,([\w+/=]+)", data):
            yield path, base64.b64decode(inlined)
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                yield from ((path / name, archive.read(name)) for name in archive.namelist())


@pytest.mark.timeout(600)
async def test_a_checkout_built_by_hand_replays_exports_heals_and_keeps_its_password(window, shop, tmp_path):
    home = Path(os.environ["XDG_DATA_HOME"])
    async with window(f"{shop.url}/login", store=f"file://{home}/runs") as person:
        await build_checkout(person, shop)
        assert len(rows(person)) == 12 and shop.orders[0]["items"] == ["Birch", "Maple"]
        drafts = list(contents(home / "webtools" / "drafts"))
        person.pick("File/Export the Shown Run", "Recording")
        await person.name_file(tmp_path / "by-hand")
        person.press("Save the Sequence")
        await person.name_file(tmp_path / "checkout")

        await person.click("Run the Sequence")
        assert report(person) == "12 steps passed."
        for name, kind in FORMATS.items():
            person.pick(
                "File/Export the Shown Run" if name == "html" else "File/Export the Edited Sequence",
                kind.title,
            )
            await person.name_file(tmp_path / name)
        secret = {"WEBTOOLS_SECRET_PASSWORD": PASSWORD}
        printed = succeeded(
            await asyncio.to_thread(run, [sys.executable, "playwright-python.py"], tmp_path, secret)
        )

        shop.shuffle()
        await open_file(person, tmp_path / "checkout.json")
        await person.click("Run the Sequence")
        assert re.fullmatch(r"12 steps passed\. The page has changed: \d steps healed\.", report(person))
        said = await details(person)
        assert re.search(r'Step 11: Healed "Place order": matched \[\d+\] button', said)
        before = (tmp_path / "checkout.json").read_text()
        await person.click("Save healed")
        assert (tmp_path / "checkout.json").read_text() != before
        await command(person, "Debug/Sequence", "Run the Sequence")
        assert report(person) == "12 steps passed."
        shown = "\n".join([said, printed, *rows(person), *person.steps])

    assert shop.orders == [shop.orders[0]] * 5
    outputs = [*drafts, *contents(tmp_path, home), ("the window", shown.encode())]
    assert drafts and len(list(tmp_path.iterdir())) == len(FORMATS) + 2
    assert [place for place, data in outputs if PASSWORD.encode() in data] == []
