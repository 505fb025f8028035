"""Run exported scripts with the real tools: Python, pytest, ruff, Node, tsc and the .NET SDK."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.chromium import HEADLESS_SHELL
from webtools_gui.exchange.exporters import FORMATS, export_sequence

TOOLS = Path(__file__).parents[2] / ".tools"
NODE_MODULES = TOOLS / "typescript" / "node_modules"
PYTHON_FORMATS = ("playwright-python", "pytest", "webtools-python")
RUNNABLE_FORMATS = (*PYTHON_FORMATS, "playwright-ts")
WEBTOOLS_NET = Path(__file__).with_name("WebToolsNet.cs")


def run(command, folder, environment=None):
    environment = {**os.environ, "NO_COLOR": "1", **(environment or {})}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


def succeeded(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def write_script(sequence, format_name, folder, stem="test_export"):
    path = folder / (stem + FORMATS[format_name].suffix)
    path.write_text(export_sequence(sequence, format_name), encoding="utf-8")
    if format_name == "playwright-ts" and not (folder / "node_modules").exists():
        assert NODE_MODULES.is_dir(), "./dev test installs Playwright's TypeScript runner"
        (folder / "node_modules").symlink_to(NODE_MODULES)
    return path


def run_script(sequence, format_name, folder, environment=None, *, finds_its_browser=False):
    path = write_script(sequence, format_name, folder)
    return run_file(path, format_name, environment, finds_its_browser=finds_its_browser)


def run_file(path, format_name, environment=None, *, finds_its_browser=False):
    commands = {
        "pytest": [sys.executable, "-m", "pytest", "-s", path.name],
        "playwright-ts": ["node", NODE_MODULES / "@playwright/test/cli.js", "test", "--reporter=dot"],
    }
    # The plugins that this project's own tests use would only slow the export's pytest down.
    quick = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    if HEADLESS_SHELL and not finds_its_browser:
        quick["WEBTOOLS_BROWSER"] = HEADLESS_SHELL
    return run(
        commands.get(format_name, [sys.executable, path.name]), path.parent, quick | (environment or {})
    )


def check_with_ruff(folder, settings="--isolated"):
    for command in (["check"], ["format", "--diff"]):
        succeeded(run([sys.executable, "-m", "ruff", *command, settings, "--no-cache"], folder))


def check_with_tsc(folder):
    options = ["--strict", "--noUnusedLocals", "--noEmit", "--skipLibCheck", "--module", "nodenext"]
    files = [path.name for path in folder.glob("*.ts")]
    succeeded(run(["node", NODE_MODULES / "typescript/bin/tsc", *options, *files], folder))


def compile_csharp(sequence, folder):
    """Return the command that runs the program, against a stand-in for WebTools.NET."""
    dotnet = shutil.which("dotnet", path=TOOLS / "dotnet/lib/dotnet") or shutil.which("dotnet")
    assert dotnet, "./dev test installs the .NET SDK"
    home = Path(dotnet).resolve().parent
    runtime = max(home.glob("shared/Microsoft.NETCore.App/*"))
    references = max(home.glob("packs/Microsoft.NETCore.App.Ref/*/ref/net*")).glob("*.dll")
    compiler = [
        dotnet,
        max(home.glob("sdk/*/Roslyn/bincore/csc.dll")),
        "-nologo",
        "-warnaserror",
    ]
    sources = [write_script(sequence, "webtools-csharp", folder), WEBTOOLS_NET]
    plain_culture = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    succeeded(
        run(
            [*compiler, "-out:app.dll", *(f"-r:{dll}" for dll in references), *sources], folder, plain_culture
        )
    )
    options = {
        "framework": {"name": "Microsoft.NETCore.App", "version": runtime.name},
        "configProperties": {"System.Globalization.Invariant": True},
    }
    (folder / "app.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))
    return [dotnet, "app.dll"]
