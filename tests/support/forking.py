"""Processes that are forked from one which has done the imports, for tests that start and kill many."""

import asyncio
import contextlib
import json
import os
import sys
import traceback
from pathlib import Path


def serve(main):
    """For each line of input, call `main` in a fork, and print that one's id and then its exit status."""
    for line in sys.stdin:
        if (pid := os.fork()) == 0:
            try:
                main(*json.loads(line))
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        print(pid, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


class ForkServer:
    """Runs one fork at a time."""

    def __init__(self, process):
        self.pid = None
        """Of the latest fork."""
        self._process = process

    async def run(self, *arguments):
        """Return the exit status of a fork, which gets the arguments as text."""
        self._process.stdin.write(json.dumps(list(map(str, arguments))).encode() + b"\n")
        self.pid = int(await self._process.stdout.readline())
        return int(await self._process.stdout.readline())


@contextlib.asynccontextmanager
async def fork_server(module, *arguments):
    """Start `module`, which must call `serve`."""
    pipe, root = asyncio.subprocess.PIPE, Path(__file__).parents[2]
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", module, *arguments, stdin=pipe, stdout=pipe, cwd=root
    )
    try:
        yield ForkServer(process)
    finally:
        process.kill()
        await process.wait()
