"""The program's process. It has our input, and gets our signals once."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from webtools_gui.capture.program.output import Tee
from webtools_gui.installation import own_command
from webtools_gui.model.errors import WebToolsError

_PASSED_ON = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
_FROM_A_TERMINAL = ("SIGINT", "SIGQUIT")
_ENDING = _PASSED_ON[:4]


class CannotStartError(WebToolsError):
    def __init__(self, program: str, error: OSError) -> None:
        super().__init__(f"{program} cannot be started: {error.strerror}")
        self.status = 127 if isinstance(error, FileNotFoundError) else 126
        """As a shell's."""


class Program:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str], tee: Tee) -> None:
        # With no terminal it gets a group of its own, or a signal to our group would reach it twice.
        apart = {"process_group": 0} if sys.platform != "win32" and _foreground_group() is None else {}
        try:
            self._process = subprocess.Popen(
                command, env=environment, stdout=tee.stdout, stderr=tee.stderr, **apart
            )  # type: ignore[call-overload]
        except OSError as error:
            raise CannotStartError(command[0], error) from None
        finally:
            tee.hand_over()
        self._tee = tee
        self._was_asked_to_end = False
        quiet = subprocess.DEVNULL
        self._guard = subprocess.Popen(
            own_command("guard", str(self._process.pid)),
            stdin=subprocess.PIPE,
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
        )
        self.ended: asyncio.Future[int] = asyncio.ensure_future(asyncio.to_thread(self._process.wait))

    def pass_signals_on(self, on_ending: Callable[[], None]) -> None:
        """`on_ending` hears of one that asks the program to end."""

        def pass_on(name: str) -> None:
            if name in _ENDING:
                self._was_asked_to_end = True
                on_ending()
            if not (name in _FROM_A_TERMINAL and _foreground_group() == os.getpgrp()):
                self._process.send_signal(getattr(signal, name))

        if sys.platform == "win32":
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            return
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGWINCH, self._tee.follow_size)
        for name in _PASSED_ON:
            loop.add_signal_handler(getattr(signal, name), pass_on, name)

    async def release(self) -> None:
        """End all that it started, unless it has ended by itself: then what it left is meant to stay."""
        is_natural = self.ended.done() and self.ended.result() >= 0 and not self._was_asked_to_end
        if is_natural:
            self._guard.kill()
        await asyncio.to_thread(self._guard.communicate)
        await self.ended
        await asyncio.to_thread(self._tee.drain)


def describe_ending(status: int) -> str | None:
    if status >= 0:
        return f"The program ended with exit status {status}" if status else None
    with suppress(ValueError):
        return f"The program was ended by {signal.Signals(-status).name}"
    return f"The program was ended by signal {-status}"


def _foreground_group() -> int | None:
    """None if we have no terminal."""
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:  # noqa: PTH123
        return os.tcgetpgrp(terminal.fileno())
    return None
