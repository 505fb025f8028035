"""The wheel and the bundle, built and used as a stranger would. These are the slow tests."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.chromium import HEADLESS_SHELL
from tests.support.desktop import desktop, eventually, is_alive, started
from tests.support.model_server import ModelServer, extract, stop
from tests.support.programs import PLAYWRIGHT
from webtools_gui.browser.launch.executable import find_browser

pytestmark = [pytest.mark.browser, pytest.mark.timeout(1500)]

ROOT = Path(__file__).parents[2]
LOCK = ROOT / "packaging/requirements.lock"
UV = Path(sys.executable).with_name("uv")
ASKING_FOR_REDIS = ("runs", "--store", "redis://:not/encoded@127.0.0.1")
"""Refused for its password once the client has loaded, so no server is needed."""


def run(*command, status=0, **arguments):
    ran = subprocess.run(list(map(str, command)), capture_output=True, text=True, **arguments)
    assert ran.returncode == status, ran.stdout + ran.stderr
    return ran.stderr if status else ran.stdout


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """A folder far from the checkout. It is removed, since an installation takes most of a gigabyte."""
    (folder := tmp_path / "a folder").mkdir()
    monkeypatch.chdir(folder)
    yield folder
    shutil.rmtree(folder)


def install(folder, requirement):
    run(UV, "venv", "--python", sys.executable, folder)
    run(UV, "pip", "install", "--python", folder, "--constraint", LOCK, requirement)
    return folder / "bin"


def step_the_demo_and_export(programs, script):
    """Step the agent in the real window until it has records, then export its run and run the script."""
    recording = script.with_suffix(".webtools")

    def latest_run():
        return json.loads(run(programs / "webtools", "runs", "--json"))[0]

    def step_once_more():
        screen.press("F10")
        return latest_run()["records"]

    command = [programs / "webtools-gui", "--demo"]
    with desktop() as screen, started(command, env=screen.environment, stderr=subprocess.PIPE) as window:
        screen.wait_for("– WebTools")
        eventually(lambda: latest_run()["steps"])
        screen.start_agent("find the pricing page and extract the plans")
        assert eventually(step_once_more) >= 3
        screen.press("ctrl+shift+s")
        screen.wait_for("Save the recording")
        screen.enter(recording)
        eventually(recording.exists)
        run(programs / "webtools", "export", recording, "--to", "playwright-python", "-o", script)
        python = programs / "python" if (programs / "python").exists() else sys.executable
        assert "Botanist" in run(python, script)

        children = psutil.Process(window.pid).children(recursive=True)
        screen.wait_for("– WebTools")
        screen.press("ctrl+q")
        errors = window.communicate(timeout=120)[1]
        assert (window.returncode, "Traceback" in errors) == (0, False), errors
    eventually(lambda: not any(map(is_alive, children)))


def debug_and_batch(programs, site):
    """A Playwright program under `debug`, and a batch of that program and of a sequence."""
    url = site.page("<button onclick='document.body.append(`Watered`)'>Water</button>")
    Path("agent.py").write_text(PLAYWRIGHT + 'page.get_by_role("button").click()\nbrowser.close()\n')
    steps = [{"Type": "Navigate", "Value": url}, {"Type": "Click", "ElementIndex": 1}]
    Path("steps.json").write_text(json.dumps(steps))
    program = [str(programs / "python"), "agent.py"]
    Path("tasks.toml").write_text(
        f'times = 1\n[[task]]\nname = "program"\ncommand = {json.dumps(program)}\nexpect.text = "Watered"\n'
        '[[task]]\nname = "steps"\nsequence = "steps.json"\nexpect.text = "Watered"\n'
    )
    env = os.environ | {
        "URL": url,
        "BROWSER": HEADLESS_SHELL or find_browser(),
        "WEBTOOLS_STORE": "sqlite:///a.db",
    }
    run(programs / "webtools", "debug", "--no-window", "--", *program, env=env)
    assert json.loads(run(programs / "webtools", "runs", "--json", env=env))[0]["steps"] == 2
    report = json.loads(
        run(programs / "webtools", "batch", "tasks.toml", "--json", "--html", "a.html", env=env)
    )
    assert [task["passed"] for task in report["tasks"]] == [1, 1] and "steps" in Path("a.html").read_text()


def test_the_wheel_with_all_extras_runs_the_demo(elsewhere, site):
    run(UV, "build", "--out-dir", elsewhere, ROOT)  # From the source archive, which is so tested too.
    programs = install(
        elsewhere / "environment", f"webtools-gui[all] @ {next(elsewhere.glob('*.whl')).as_uri()}"
    )
    report = run(programs / "webtools", "doctor", env=os.environ | {"ANTHROPIC_API_KEY": "made-up"})
    assert "has a key, which was not tried" in report
    debug_and_batch(programs, site)
    step_the_demo_and_export(programs, elsewhere / "plans.py")


def test_a_git_url_installs_and_the_command_named_for_a_missing_extra_adds_it(elsewhere, site):
    # A repository of the files as they are now, since the checkout's may not be committed.
    for name in ("webtools_gui", "resources", "docs"):
        shutil.copytree(ROOT / name, elsewhere / name)
    for name in ("pyproject.toml", "README.md", "CHANGELOG.md", ".gitignore"):
        shutil.copy(ROOT / name, elsewhere)
    run("git", "init")
    run("git", "add", ".")
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "All")
    programs = install(elsewhere / "environment", f"webtools-gui @ git+{elsewhere.as_uri()}")
    debug_and_batch(programs, site)
    command = [programs / "webtools-gui", site.page("<p>Birch", "/birch", title="Birch")]
    with desktop() as screen, started(command, env=screen.environment, stderr=subprocess.PIPE) as window:
        screen.wait_for("– WebTools")
        screen.press("ctrl+q")
        errors = window.communicate(timeout=120)[1]
        assert (window.returncode, "Traceback" in errors) == (0, False), errors

    refusal = run(programs / "webtools", *ASKING_FOR_REDIS, status=1)
    assert "webtools-gui[redis]" in refusal
    path = f"{UV.parent}{os.pathsep}{os.environ['PATH']}"
    run("sh", "-c", refusal.partition("Run: ")[2], env=os.environ | {"PATH": path})
    assert "percent-encode" in run(programs / "webtools", *ASKING_FOR_REDIS, status=1)


def test_the_bundle_runs_the_demo_and_joins_the_desktop(elsewhere, site):
    places = ("--distpath", elsewhere, "--workpath", elsewhere / "build")
    run(sys.executable, "-m", "PyInstaller", *places, ROOT / "packaging/webtools.spec")
    bundle = elsewhere / "webtools"
    run(bundle / "webtools", "doctor")
    assert "percent-encode" in run(bundle / "webtools", *ASKING_FOR_REDIS, status=1)
    with ModelServer(extract({"plant": "Birch"}), stop()) as model:
        page, using = site.page("<p>Birch"), ("--model", "small", "--model-url", model.model_url)
        assert "Birch" in run(bundle / "webtools", "agent", page, "Name the plant", *using)
    step_the_demo_and_export(bundle, elsewhere / "plans.py")

    data = Path(os.environ["XDG_DATA_HOME"])
    run(bundle / "add-to-desktop")
    entry = data / "applications/webtools.desktop"
    assert run("desktop-file-validate", entry) == ""
    assert f'Exec="{bundle}/webtools-gui" %f' in entry.read_text()
    assert "application/x-webtools-recording:*.webtools" in (data / "mime/globs2").read_text()
    assert "x-webtools-recording=webtools.desktop" in (data / "applications/mimeinfo.cache").read_text()
    assert (data / "icons/hicolor/256x256/apps/webtools.png").read_bytes().startswith(b"\x89PNG")
    run(bundle / "add-to-desktop", "--remove")
    assert not entry.exists()
