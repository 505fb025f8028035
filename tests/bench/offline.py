"""How often an offline replay of a real application ends as recorded, and its size beside a trace's.

`APPS` and `TIMES` choose fewer. The runs are kept in build/offline/runs/.
"""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.bench._offline.servers import FOLDER, PASSWORD, serving
from tests.support.programs import DEBUG
from webtools_gui.browser.launch.executable import find_browser
from webtools_gui.exchange.opening import open_file
from webtools_gui.matching.volatile import without_ids_and_times

_ALL = "django roundup datasette flask-admin gradio streamlit nicegui tiddlywiki node-red"
APPS = os.environ.get("APPS", _ALL).split()
TIMES = int(os.environ.get("TIMES", 20))
PROGRAM = Path(__file__).with_name("_offline") / "program.py"


def run(folder, *command, **env):
    env |= {"BROWSER": str(find_browser()), "WEBTOOLS_STORE": f"sqlite:///{folder / 'runs.db'}"}
    return subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)


def record(name, port, folder, program):
    with serving(name, port):
        traced = run(folder, *program, "trace.zip", APP_PASSWORD=PASSWORD)
        assert traced.returncode == 0, traced.stderr
    with serving(name, port):
        flags = "--no-window", "--record", "run.webtools", "--with-site"
        recorded = run(folder, *DEBUG, *flags, "--", *program, APP_PASSWORD=PASSWORD)
        assert recorded.returncode == 0, recorded.stderr
    return without_ids_and_times(recorded.stdout)


def replay(port, folder, program, page):
    """The program's own print of its last page is the check on our verdict."""
    same = wrong = 0
    with socket.create_server(("127.0.0.1", port), backlog=1000) as gone:
        for _ in range(TIMES):
            flags = "--no-window", "--replay", "run.webtools", "--offline", "--time-limit", "120"
            again = run(folder, *DEBUG, *flags, "--", *program, APP_PASSWORD="another-one-1")
            is_claimed = "replay: the same as recorded" in again.stderr
            is_same = without_ids_and_times(again.stdout) == page
            same, wrong = same + (is_claimed and is_same), wrong + (is_claimed and not is_same)
            if not (is_claimed and is_same):
                print("   ", is_same, again.stderr.strip().splitlines()[-1][:200], flush=True)
        assert not any(sent_to(gone)), "A request reached the host"
    return same, wrong


def sent_to(server):
    """Chromium may connect ahead of a navigation, and then send nothing."""
    server.setblocking(False)
    with suppress(BlockingIOError):
        while True:
            with server.accept()[0] as connection, suppress(ConnectionError):
                yield connection.recv(100)


async def main():
    for name in APPS:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        shutil.rmtree(folder := FOLDER / "runs" / name, ignore_errors=True)
        folder.mkdir(parents=True)
        program = sys.executable, PROGRAM, name, f"http://127.0.0.1:{port}"
        page = await asyncio.to_thread(record, name, port, folder, program)
        same, wrong = await asyncio.to_thread(replay, port, folder, program, page)
        with await open_file(folder / "run.webtools") as file:
            steps = (await file.reader.load_run(file.run_id)).steps
        ours, trace = ((folder / each).stat().st_size / 1000 for each in ("run.webtools", "trace.zip"))
        print(
            f"{name}: {steps} steps, {same} of {TIMES} the same, {wrong} wrongly called so; "
            f"{ours:,.0f} kB, and a trace {trace:,.0f} kB ({ours / trace:.2f} times)",
            flush=True,
        )
