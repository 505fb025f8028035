"""Write `RECORDS` in processes that are killed at the 1st, 2nd, 3rd ... line of the sinks' code.

`killed FOLDER SUFFIX` leaves a file for each process, up to the first that lives to the end.
"""

import asyncio
import itertools
import os
import signal
import sys
import threading
from pathlib import Path

from webtools_gui.records import sinks

RECORDS = [{"name": "Birch"}, {"name": "Birch"}, {"name": "Fern", "price": "4"}]


async def write_records(path):
    sink = sinks.as_sink(path)
    for key, record in enumerate(RECORDS):
        await sink.write(str(key), record)
    await sink.close()


def die_at_line(fatal):
    count = itertools.count(1)

    def trace(frame, event, _):
        if event == "line" and next(count) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    writing = {"append_once", "_settle", "_append", "_add_columns", "write_atomically"}
    threading.settrace(lambda frame, *_: trace if frame.f_code.co_name in writing else None)


if __name__ == "__main__":
    for line in itertools.count(1):
        if not os.fork():
            die_at_line(line)
            asyncio.run(write_records(Path(sys.argv[1], f"{line}{sys.argv[2]}")))
            os._exit(0)
        if (status := os.waitstatus_to_exitcode(os.wait()[1])) != -signal.SIGKILL:
            sys.exit(status)
