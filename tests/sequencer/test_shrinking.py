import asyncio
import json

import pytest
from typer.testing import CliRunner

import webtools_gui as w
from webtools_gui.cli import app
from webtools_gui.exchange.sequences import parse_sequence
from webtools_gui.sequencer.shrinking import _minimise

PAGE = """<script>let armed</script><button onclick="armed = true">Arm</button>
<button onclick="armed = false">Safe</button>
<button>Idle</button>
<button onclick="fetch('/order', {method: 'POST'}).then(() => said.append('Ordered'))">Order</button>
<button onclick="armed && said.append('Boom')">Fire</button><p id=said></p>"""


def steps(url, *names):
    clicks = [
        {"Type": "Click", "Target": {"Locators": [{"Kind": "Role", "Value": "button", "Name": name}]}}
        for name in names
    ]
    return json.dumps([{"Type": "Navigate", "Value": url}, *clicks])


async def test_wandering_steps_become_those_that_matter(site, cdp_url, tmp_path):
    (tmp_path / "in.json").write_text(steps(site.page(PAGE), "Idle", "Arm", "Order", "Idle", "Fire", "Safe"))
    command = [
        "shrink",
        f"{tmp_path}/in.json",
        "--shows",
        "boom",
        "-o",
        f"{tmp_path}/out.json",
        "--cdp-url",
        cdp_url,
    ]
    result = await asyncio.to_thread(CliRunner().invoke, app, command)
    kept = [step.describe() for step in parse_sequence((tmp_path / "out.json").read_text()).steps]
    assert (result.exit_code, kept[1:], site.received("/order")) == (0, ['Click "Arm"', 'Click "Fire"'], [])


async def test_data_is_sent_again_only_if_that_is_allowed(site, bench):
    site.route("/order", lambda request: (200, {}, ""))
    sequence = parse_sequence(steps(site.page(PAGE), "Idle", "Order"))
    with pytest.raises(w.RunError, match=r"It tried to send POST .*/order, which needs --resend"):
        await w.shrink(bench, sequence, "Ordered")
    assert site.received("/order") == [] and (
        await w.shrink(bench, sequence, "Ordered", resend=True)
    ).kept == (1, 3)


async def test_forty_steps_with_detours_shrink_to_three():
    detours = {5: 6, 12: 15, 30: 31}
    """A step that leaves the page, and the one that comes back."""

    async def holds(chosen):
        return {1, 17, 38} <= set(chosen) and all(
            (out in chosen) == (back in chosen) for out, back in detours.items()
        )

    assert await _minimise(tuple(range(1, 41)), holds) == (1, 17, 38)
