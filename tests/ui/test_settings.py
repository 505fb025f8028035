from pathlib import Path

import platformdirs
import pytest

from webtools_gui.ui.agent.panel import AgentPanel

SAMPLE = (Path(__file__).parent / "settings-1/window.ini").read_bytes()


def write_settings(data):
    path = platformdirs.user_config_path("webtools", ensure_exists=True) / "window.ini"
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    "data", [SAMPLE, b"\xef\xbb\xbf" + SAMPLE.replace(b"\n", b"\r\n")], ids=["LF", "BOM"]
)
async def test_the_first_format_still_opens(window, data):
    write_settings(data)
    async with window() as person:
        options = person.context.workbench.options
        assert (options.viewport, options.allowed_hosts) == ((900, 700), ("shop.example",))
        assert person.context.theme.choice == "dark"
        assert person.context.part(AgentPanel).max_steps.value() == 12
        assert person.shell.settings_banner.text == ""


@pytest.mark.parametrize("damage", [b"\x00\xff[[[", b"[General]\nlayout=x y\noptions={\ntheme=a,b\nbrain=3"])
async def test_damage_is_told_once_and_kept_and_reads_as_the_defaults(window, damage):
    path = write_settings(damage)
    async with window() as person:
        assert person.context.workbench.options.max_operations is None
        assert person.context.theme.choice == "system"
        assert "window.ini.damaged" in person.shell.settings_banner.text
        assert person.find_label("were damaged").font() == person.find_label("The demo needs").font()
        assert path.with_suffix(".ini.damaged").read_bytes() == damage
        person.pick("View/Theme", "Light")
    async with window() as person:
        assert (person.context.theme.choice, person.shell.settings_banner.text) == ("light", "")
