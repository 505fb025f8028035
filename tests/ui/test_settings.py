from pathlib import Path

import platformdirs
import pytest
from PySide6.QtCore import QLockFile

from tests.support.window import until
from webtools_gui.ui.agent.panel import AgentPanel

FIRST, SECOND, THIRD = ((Path(__file__).parent / f"settings-{n}/window.ini").read_bytes() for n in (1, 2, 3))
SHOP = "https://shop.example"
ACCESS = ({SHOP: "ines:{{secret:SHOP_EXAMPLE_PASSWORD}}"}, {SHOP: {"X-Key": "{{secret:SHOP_EXAMPLE_X_KEY}}"}})


def write_settings(data):
    path = platformdirs.user_config_path("webtools", ensure_exists=True) / "window.ini"
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    ("data", "access"),
    [
        (FIRST, ({}, {})),
        (b"\xef\xbb\xbf" + FIRST.replace(b"\n", b"\r\n"), ({}, {})),
        (SECOND, ACCESS),
        (THIRD, ACCESS),
    ],
    ids=["1", "1 with a BOM", "2", "3"],
)
async def test_each_format_still_opens(window, data, access):
    write_settings(data)
    async with window() as person:
        options = person.context.workbench.options
        assert (options.viewport, options.allowed_hosts) == ((900, 700), ("shop.example",))
        assert (options.http_credentials, options.extra_headers) == access
        assert person.context.theme.choice == "dark"
        assert person.context.part(AgentPanel).max_steps.value() == 12
        assert person.shell.settings_banner.text == ""


@pytest.mark.parametrize("damage", [b"\x00\xff[[[", b"[General]\nlayout=x y\noptions={\ntheme=a,b\nbrain=3"])
async def test_damage_is_reported_once_and_kept_and_reads_as_the_defaults(window, damage):
    path = write_settings(damage)
    async with window() as person:
        assert person.context.workbench.options.max_operations is None
        assert person.context.theme.choice == "system"
        assert "window.ini.damaged" in person.shell.settings_banner.text
        assert person.find_label("were damaged").font() == person.find_label("It runs unchanged").font()
        await person.context.settings.until_written()
        assert path.with_suffix(".ini.damaged").read_bytes() == damage
        person.pick("View/Theme", "Light")
    async with window() as person:
        assert (person.context.theme.choice, person.shell.settings_banner.text) == ("light", "")


async def test_a_slow_file_holds_nothing_up_and_gets_the_last_change_at_the_end(window):
    path = write_settings(FIRST)
    another_window = QLockFile(f"{path}.lock")
    async with window() as person:
        assert another_window.lock()
        person.shell.closed.connect(another_window.unlock)
        person.pick("View/Theme", "Follow the System")
        person.pick("View/Theme", "Light")
        await person.settle()
        assert (person.context.settings.text("theme"), path.read_bytes()) == ("light", FIRST)
    assert {"theme=light", "version=3"} <= set(path.read_text().splitlines())
    assert "layout=" in path.read_text()


async def test_settings_that_cannot_be_saved_are_told_and_last_for_now(window):
    platformdirs.user_config_path("webtools", ensure_exists=True).joinpath("window.ini").mkdir()
    async with window() as person:
        person.pick("View/Theme", "Dark")
        await until(lambda: "could not be saved" in person.shell.settings_banner.text)
        assert person.context.settings.text("theme") == "dark"
