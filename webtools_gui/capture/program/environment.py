"""The variables that load our hooks into a program. All its others stay as they are."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from dotenv import dotenv_values

from webtools_gui.capture.program.gateway import Gateway
from webtools_gui.capture.sources.driver import REPORTED_METHODS
from webtools_gui.capture.sources.webdriver import SESSION_PATH
from webtools_gui.files import resource
from webtools_gui.model_calls.dialects import MODEL_PATH, SOCKET_PATH


def with_hooks(own: Mapping[str, str], gateway: Gateway, state: Path) -> dict[str, str]:
    hooks = resource("hooks")
    loaders = {
        "PYTHONPATH": (str(hooks / "python"), os.pathsep),
        "NODE_OPTIONS": (f"--require {json.dumps(str(hooks / 'preload.cjs'), ensure_ascii=False)}", " "),
    }
    settings = {
        "url": gateway.socket_url,
        "port": gateway.hook_port,
        "token": gateway.token,
        "state": str(state),
        "loaders": loaders,
        "methods": REPORTED_METHODS,
        "webdriver_path": SESSION_PATH,
        "model_path": MODEL_PATH,
        "model_socket_path": SOCKET_PATH,
    }
    joined = {
        name: between.join(filter(None, [ours, own.get(name)])) for name, (ours, between) in loaders.items()
    }
    return {**own, **joined, "WEBTOOLS_TAP": json.dumps(settings)}


def with_dotenv(environment: Mapping[str, str], command: Sequence[str]) -> dict[str, str]:
    """Return the variables that a program may have once it has loaded a `.env` near it or its script."""
    scripts = [Path(word).absolute() for word in command[1:] if os.path.isfile(word)]  # noqa: PTH113 (long words)
    written: dict[str, str | None] = {}
    for start in (Path.cwd(), *(script.parent for script in scripts)):
        for name in (".env", ".env.local"):
            files = (folder / name for folder in (start, *start.parents))
            if found := next((file for file in files if file.is_file()), None):
                # The program may never read it, so no byte in it may keep the program from starting.
                with found.open(encoding="utf-8-sig", errors="replace") as text:
                    written |= dotenv_values(stream=text)
    return {name: value for name, value in {**written, **environment}.items() if value}
