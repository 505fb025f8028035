"""A program's output: passed on as it is, and kept for its steps."""

import codecs
import os
import re
import select
import sys
import threading
import time
from contextlib import ExitStack, suppress

from webtools_gui.model.program import MAX_OUTPUT, bounded_output

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_CATCH_UP_SECONDS = 0.05
_IDLE_SECONDS = 0.1


class Tee:
    """Gives a program a terminal where we have one, and else a pipe, so that it writes as it would to
    ours.
    """

    def __init__(self) -> None:
        self._text = ""
        self._lock = threading.Lock()
        self._has_ended = False
        self._threads: list[threading.Thread] = []
        self._sources: set[int] = set()
        self._terminals: dict[int, int] = {}
        self.stdout = self._open(1)
        # One channel keeps the order of the two, where they go to the same place.
        self.stderr = self.stdout if os.path.sameopenfile(1, 2) else self._open(2)

    def take(self) -> str:
        """The whole lines since the last call: the rest of a line may be the rest of a secret."""
        self._catch_up()
        with self._lock:
            cut = len(self._text) if self._has_ended else self._text.rfind("\n") + 1
            taken, self._text = self._text[:cut], self._text[cut:]
        return bounded_output(_ESCAPES.sub("", taken).replace("\r\n", "\n"))

    def hand_over(self) -> None:
        """The program has its ends now."""
        for end in {self.stdout, self.stderr}:
            os.close(end)

    def follow_size(self) -> None:
        import termios

        for ours, theirs in self._terminals.items():
            with suppress(termios.error):
                termios.tcsetwinsize(theirs, termios.tcgetwinsize(ours))

    def drain(self) -> None:
        """Wait for what is on its way, but not for a child that the program has left running."""
        self._has_ended = True
        for thread in self._threads:
            thread.join(None if sys.platform != "win32" else 1)

    def _catch_up(self) -> None:
        """Let the threads read what was printed before a call, so that it goes with the right step."""
        deadline = time.monotonic() + _CATCH_UP_SECONDS
        with suppress(OSError):  # The program has ended, and its pipes are closed.
            while sys.platform != "win32" and time.monotonic() < deadline and not self._has_ended:
                if not select.select([*self._sources], [], [], 0)[0]:
                    return
                time.sleep(0.001)

    def _open(self, ours: int) -> int:
        if os.isatty(ours) and sys.platform != "win32":
            import tty

            reading, writing = os.openpty()
            tty.setraw(writing)
            self._terminals[ours] = reading
            self.follow_size()
        else:
            reading, writing = os.pipe()
        self._sources.add(reading)
        self._threads.append(threading.Thread(target=self._pump, args=(reading, ours), daemon=True))
        self._threads[-1].start()
        return writing

    def _pump(self, reading: int, ours: int) -> None:
        decoder, last_reads = codecs.getincrementaldecoder("utf-8")("replace"), 64
        # If our reader goes, closing our end tells the program, as it would have been told.
        with (
            suppress(OSError),
            open(reading, "rb", buffering=0) as source,
            open(ours, "wb", closefd=False) as sink,
            ExitStack() as ending,
        ):
            ending.callback(self._sources.discard, reading)
            while last_reads:
                if sys.platform != "win32" and not select.select([source], [], [], _IDLE_SECONDS)[0]:
                    last_reads = 0 if self._has_ended else last_reads
                    continue
                data = source.read(65536) if sys.platform == "win32" else b""  # It waits there.
                with self._lock:
                    if not (data := data if sys.platform == "win32" else source.read(65536)):
                        break
                    self._text += decoder.decode(data)
                    self._text = (
                        bounded_output(self._text) if len(self._text) > 4 * MAX_OUTPUT else self._text
                    )
                sink.write(data)
                sink.flush()
                last_reads -= self._has_ended
