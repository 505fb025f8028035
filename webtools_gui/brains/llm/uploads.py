"""Which files a model may upload. With no rule, a page could talk it into sending any file of the user's."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from webtools_gui.brains.brain import AgentState
from webtools_gui.model.prompting.contract import ReplyError

_LONGEST_PATH = 500
_PATH_START = re.compile(r"""(?<![^\s"'“‘`(<\[,;])\S""")
_PATH_END = re.compile(r"""(?<=\S)(?=[,;]|["'”’`)>\].:!?]*(?:[\s,;]|$))""")


async def check_upload(path: str, state: AgentState) -> None:
    """Raise `ReplyError` unless the user named this very file, or gave a folder to upload from."""
    said = "\n".join([state.goal, *state.hints])
    if state.session:
        if state.session.options.upload_folder:
            return  # The session takes no file from elsewhere.
        path, said = await state.session.secrets.fill_known((path, said))
    named = await asyncio.to_thread(set, _files_named(said, Path(path).name))
    if await asyncio.to_thread(_file_at, path) not in named:
        raise ReplyError("Upload takes only a file that the goal names, with the path that it gives")


def _files_named(text: str, name: str) -> Iterator[Path]:
    """The files whose paths stand in `text` and hold `name`. Paths hold spaces, so the longest counts."""
    taken = 0
    for start in (found.start() for found in _PATH_START.finditer(text)):
        if start >= taken and name in text[start : start + _LONGEST_PATH]:
            ends = [found.start() for found in _PATH_END.finditer(text, start)]
            for end in reversed([end for end in ends if end - start <= _LONGEST_PATH]):
                if name in text[start:end] and (file := _file_at(text[start:end])):
                    yield file
                    taken = end
                    break


def _file_at(path: str) -> Path | None:
    with suppress(OSError, ValueError, RuntimeError):
        if (file := Path(path).expanduser().resolve()).is_file():
            return file
    return None
