"""Learning the secrets that another program gives away in its command, source, output and prompts."""

import asyncio
from collections.abc import Iterable, Sequence
from pathlib import Path

from webtools_gui.files import read_source
from webtools_gui.model.model_call import ModelCall
from webtools_gui.redaction.finding import secrets_in_command, secrets_in_text
from webtools_gui.redaction.secrets import Secrets
from webtools_gui.redaction.source_code import secrets_in_source

_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts")


class ProgramSecrets:
    """It reads each file and each line once, though every prompt repeats the last."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._files: set[str] = set()
        self._lines: set[int] = set()

    async def read_command(self, command: Sequence[str], folder: str) -> None:
        """Also the scripts that it names, as a DevTools client's calls name no file."""
        self._secrets.learn(secrets_in_command(command))
        for word in command:
            if (file := word.partition("::")[0]).endswith(_SCRIPTS):
                await self.read_file(str(Path(folder, file)))

    async def read_file(self, file: str) -> None:
        if file and file not in self._files:
            self._files.add(file)
            self._secrets.learn(await asyncio.to_thread(lambda: secrets_in_source(read_source(file))))

    def read_output(self, text: str) -> None:
        lines = {hash(line): line for line in text.splitlines() if hash(line) not in self._lines}
        self._lines.update(lines)
        self._secrets.learn_seen(secrets_in_text("\n".join(lines.values())))

    def read_calls(self, calls: Iterable[ModelCall]) -> None:
        for call in calls:
            for text in (*(part.text for part in call.prompt.parts), call.answer):
                self.read_output(text)
