"""Stops asyncio's clock while the program is held."""

from __future__ import annotations

import struct
import time
from typing import Any

from webtools_hooks.gateway import state


def patch_asyncio(module: Any) -> None:
    def unheld_time(loop: object) -> float:
        since, total = struct.unpack_from("<dd", state())
        return float((since or time.monotonic()) - total)

    module.BaseEventLoop.time = unheld_time
