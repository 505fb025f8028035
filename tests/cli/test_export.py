import asyncio
import json
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import webtools_gui as w
from tests.support.files import SAMPLES
from tests.support.scripted import Scripted, click
from webtools_gui.cli import app
from webtools_gui.exchange.exporters import FORMATS
from webtools_gui.exchange.recording_file import save_recording
from webtools_gui.model.decision import Act


def export(*arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments)])


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("sample", "words"),
    [
        ("sequence-1.json", "localhost:8642/login"),
        ("recording-1.webtools", "Enter"),
        ("recording-2.webtools", "Birch"),
        ("chrome-recorder.json", "http://"),
        ("browser-use.json", "cafe.test"),
    ],
)
def test_each_kind_of_file_exports_to_each_format(tmp_path, sample, words, name):
    printed = export(SAMPLES / sample, "--to", name)
    written = export(SAMPLES / sample, "--to", name.upper(), "-o", tmp_path / "out")
    assert (printed.exit_code, written.exit_code, written.stdout) == (0, 0, "")
    assert words in printed.stdout
    assert (tmp_path / "out").read_text(encoding="utf-8") == printed.stdout


async def test_a_stored_run_exports_as_its_recording_does(cdp_url, site, tmp_path):
    store, recording = f"sqlite:///{tmp_path / 'runs.db'}", tmp_path / "run.webtools"
    async with w.Workbench(store=store, cdp_url=cdp_url) as bench:
        await bench.start_agent("buy", Scripted(click("Buy")), url=site.page("<button>Buy</button>"))
        await bench.run()
        await save_recording(bench.view.reader, run_id := bench.view.run.id, recording)
    for name in FORMATS:
        stored = await asyncio.to_thread(export, run_id, "--store", store, "--to", name)
        recorded = await asyncio.to_thread(export, recording, "--to", name)
        assert (stored.exit_code, stored.stdout) == (0, recorded.stdout) and "Buy" in stored.stdout


async def test_a_folder_does_not_hide_the_run_of_its_name(cdp_url, site, tmp_path, monkeypatch):
    store = f"sqlite:///{tmp_path / 'runs.db'}"
    async with w.Workbench(store=store, cdp_url=cdp_url) as bench:
        await bench.start_agent("buy", Scripted(click("Buy")), url=site.page("<button>Buy</button>"))
        await bench.run()
        (tmp_path / (run_id := bench.view.run.id)).mkdir()
    monkeypatch.chdir(tmp_path)
    result = await asyncio.to_thread(export, run_id, "--store", store, "--to", "pytest")
    assert (result.exit_code, result.stderr) == (0, "") and "Buy" in result.stdout


@pytest.mark.parametrize(
    ("indexes", "warning"),
    [
        ((), "Error: There is no step that an export can repeat."),
        ((1, 9), "Warning: Step 2 failed and was the run's last action. The export ends before it."),
        ((9, 1), ""),
    ],
)
async def test_a_run_whose_test_would_pass_for_nothing_gets_a_warning(
    cdp_url, site, tmp_path, indexes, warning
):
    store, url = f"sqlite:///{tmp_path / 'runs.db'}", site.page("<button>Buy</button>") if indexes else None
    clicks = [Act(operation=w.BrowserOperation(type="Click", element_index=index)) for index in indexes]
    async with w.Workbench(store=store, cdp_url=cdp_url) as bench:
        await bench.start_agent("buy", Scripted(*clicks), url=url)
        await bench.run()
        run_id = bench.view.run.id
    result = await asyncio.to_thread(export, run_id, "--store", store, "--to", "pytest")
    assert (result.exit_code, " ".join(result.stderr.split())) == (0 if indexes else 1, warning)


def test_what_a_script_cannot_repeat_is_told_beside_it():
    result = export(SAMPLES / "sequence-1.json", "--to", "webtools-csharp")
    assert "Warning: Step 3" in result.stderr and "frame" in result.stderr
    assert "Warning" not in result.stdout


def test_output_is_utf8_whatever_the_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    command = [
        sys.executable,
        "-m",
        "webtools_gui.cli",
        "export",
        SAMPLES / "sequence-1.json",
        "--to",
        "json",
    ]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    assert json.loads(printed)["Parameters"] == {"email": "zoë@example.com"}


@pytest.mark.parametrize(
    ("file", "name", "out", "message"),
    [
        ("good.json", "cypress", "out.py", "Choose one of playwright-python"),
        ("missing.json", "pytest", "out.py", "Cannot read missing.json"),
        ("no-such-run", "pytest", "out.py", "neither a file nor a run in the store"),
        ("indexes.json", "pytest", "out.py", "webtools run FILE --record"),
        ("good.json", "pytest", "good.json", "the file that is being exported"),
        ("run.webtools", "json", "run.webtools", "the file that is being exported"),
        ("good.json", "pytest", "good.json/out.py", "Cannot write"),
    ],
)
def test_a_wrong_call_names_its_cause_and_changes_no_file(tmp_path, monkeypatch, file, name, out, message):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "sequence-1.json", "good.json")
    shutil.copy(SAMPLES / "recording-1.webtools", "run.webtools")
    (tmp_path / "indexes.json").write_text('{"Type": "Click", "ElementIndex": 1}')
    (tmp_path / "out.py").write_text("earlier work")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = export(file, "--to", name, "-o", out)
    assert result.exit_code == 2
    assert message in " ".join(result.stderr.split())
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
