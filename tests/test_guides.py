"""The guides' commands print what the guides show. That of recording is in tests/ui/test_manual.py."""

from pathlib import Path

import pytest

from tests.support.guides import SHOP, Terminal, commands_of, pattern_of
from tests.test_docs import examples
from webtools_gui.browser.launch.executable import find_browser
from webtools_gui.demo import DemoShop

pytestmark = pytest.mark.browser
# In place of chance: attempts take turns by making a folder each, and three of the first ten go wrong.
SCRIPTED_CHOICE = """
import itertools, os
for turn in itertools.count(1):
    try:
        os.mkdir(f"turn-{turn}")
        break
    except FileExistsError:
        pass
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WEBTOOLS_STORE", f"sqlite:///{tmp_path}/runs.db")


def test_other_output_than_a_guide_shows_would_be_noticed():
    shown = pattern_of(["…", "7 of 10 in 4.1 s at http://127.0.0.1:8642"])
    assert shown.fullmatch("a\nb\n7 of 10 in 12.9 s at http://127.0.0.1:5\n")
    assert not shown.fullmatch("8 of 10 in 4.1 s at http://127.0.0.1:8642\n")


def test_debugging_an_agent():
    assert [Terminal().follow(*each) for each in commands_of("guide-debug.md")] == [0, 0, 0]


def test_making_a_failure_happen_again():
    assert [Terminal().follow(*each) for each in commands_of("offline.md")] == [0, 0, 0, 0]


@pytest.mark.timeout(900)
def test_finding_why_it_is_flaky():
    with DemoShop() as shop:
        agent = examples("guide-flaky.md")[0].replace(SHOP, shop.url)
        agent = SCRIPTED_CHOICE + agent.replace("launch()", f"launch(executable_path={find_browser()!r})")
        Path("agent.py").write_text(agent.replace("random.random() < 0.3", "turn in (1, 5, 8)"))
        Path("tasks.toml").write_text(examples("guide-flaky.md", "toml")[0])
        statuses = [Terminal(shop.url).follow(*each) for each in commands_of("guide-flaky.md")]
    assert statuses == [1, 1, 0, 0]


def test_what_an_mcp_client_sees():
    with DemoShop() as shop:
        assert [Terminal(shop.url).follow(*each) for each in commands_of("guide-mcp.md")] == [0]
