"""2,000 random actions on the window's controls. WALK_SEED and WALK_ACTIONS choose another walk."""

import os
import sys
import tempfile
from pathlib import Path

from tests.support.chromium import running_chromium
from tests.support.qt_bench import in_own_process, on_qt_loop
from tests.support.walk import Walk
from webtools_gui.ui.window import open_window

SEED, ACTIONS = int(os.environ.get("WALK_SEED", 1)), int(os.environ.get("WALK_ACTIONS", 2000))


async def measure(cdp_url):
    with tempfile.TemporaryDirectory() as folder:
        async with open_window(cdp_url=cdp_url) as context:
            walk = Walk(context, Path(folder), SEED)
            try:
                await walk.take(ACTIONS)
            finally:
                print(*walk.failures.values(), sep="\n")
                print(f"Seed {SEED}: {len(walk.trail):,} actions on {len(walk.used)} of the", end=" ")
                print(f"{len(walk.seen)} controls that it met, {len(walk.failures)} exceptions")
    if walk.failures:
        sys.exit(1)


async def main():
    await in_own_process(__name__)


if __name__ == "__main__":
    with running_chromium() as url:
        on_qt_loop(lambda: measure(url))
