"""A program's output: passed on as it is, and kept for its steps."""

import codecs
import os
import re
import select
import sys
import threading
from contextlib import suppress

MAX_OUTPUT = 100_000
"""The characters that a step keeps."""

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_IDLE_SECONDS = 0.1


def bounded(text: str) -> str:
    """A long text loses its middle, in whole lines: a traceback is at the end, and half a secret is not
    masked.
    """
    if len(text) <= MAX_OUTPUT:
        return text
    head = text[: MAX_OUTPUT // 5].rpartition("\n")[0]
    tail = text[-MAX_OUTPUT * 3 // 5 :].partition("\n")[2]
    return f"{head}\n[WebTools left out some lines here]\n{tail}"


class Tee:
    """Gives a program a terminal where we have one, and else a pipe, so that it writes as it would to
    ours.
    """

    def __init__(self) -> None:
        self._text = ""
        self._lock = threading.Lock()
        self._has_ended = False
        self._threads: list[threading.Thread] = []
        self._terminals: dict[int, int] = {}
        self.stdout = self._open(1)
        # One channel keeps the order of the two, where they go to the same place.
        self.stderr = self.stdout if os.path.sameopenfile(1, 2) else self._open(2)

    def take(self) -> str:
        """The whole lines since the last call: the rest of a line may be the rest of a secret."""
        with self._lock:
            cut = len(self._text) if self._has_ended else self._text.rfind("\n") + 1
            taken, self._text = self._text[:cut], self._text[cut:]
        return bounded(_ESCAPES.sub("", taken).replace("\r\n", "\n"))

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

    def _open(self, ours: int) -> int:
        if os.isatty(ours) and sys.platform != "win32":
            import tty

            reading, writing = os.openpty()
            tty.setraw(writing)
            self._terminals[ours] = reading
            self.follow_size()
        else:
            reading, writing = os.pipe()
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
        ):
            while last_reads:
                if sys.platform != "win32" and not select.select([source], [], [], _IDLE_SECONDS)[0]:
                    last_reads = 0 if self._has_ended else last_reads
                    continue
                if not (data := source.read(65536)):
                    break
                with self._lock:
                    self._text += decoder.decode(data)
                    self._text = bounded(self._text) if len(self._text) > 4 * MAX_OUTPUT else self._text
                sink.write(data)
                sink.flush()
                last_reads -= self._has_ended
