"""What a run's agent was asked to do, and what it said at the end."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from webtools_gui.analysis.diagnosis.cache import remembered
from webtools_gui.analysis.diagnosis.messages import reads_as_error
from webtools_gui.model.decision import Stop
from webtools_gui.model.run import Source, Step
from webtools_gui.runs.view import RunView
from webtools_gui.turns.transcript import Transcript, TranscriptReader

_ADDRESS = re.compile(r"\S*[/\\]\S*")
_SUCCESS = re.compile(
    r"^\W*done\b|\bsuccess(ful(ly)?)?\b|\btask (is )?complete"
    r"|\b(have|has been|was|is now|I|I['’]ve) (been )?(now )?(added|booked|completed|created|placed|saved"
    r"|sent|submitted|updated|ordered|registered|deleted|removed)\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(r"\b(not|no|unable|failed|error|but|however|unsuccessful)\b|n['’]t\b", re.IGNORECASE)
_FAILURE = re.compile(
    r"^\W*((sorry|unfortunately),? )?I (could ?not|couldn['’]t|can ?not|can['’]t"
    r"|(was|am) (unable|not able)|failed)\b",
    re.IGNORECASE,
)


class Claim(NamedTuple):
    is_success: bool
    words: str


async def task_of(view: RunView) -> str:
    """Return the task, without addresses. A program's run is named after its command, which is no task."""
    run = view.run
    stated = (await transcript_of(view)).task if run.source is Source.OUTSIDE else ""
    is_command = bool(run.command) and run.goal.lstrip("'\"").startswith(run.command[0])
    return _ADDRESS.sub("", stated or ("" if is_command else run.goal))


async def claim_of(view: RunView, steps: Sequence[Step]) -> Claim | None:
    """Return None if the agent said neither that it had succeeded nor that it had failed."""
    transcript, last = await transcript_of(view), steps[-1] if steps else None
    words = transcript.answer or ""
    if transcript.claims_success is not None:
        return Claim(transcript.claims_success, words)
    if last and isinstance(last.decision, Stop) and not view.run.command and last.source is not Source.RULES:
        words = words or last.decision.reason
    if _FAILURE.search(words):
        return Claim(False, words)
    has_doubt = _DOUBT.search(words) or reads_as_error(words)
    return Claim(True, words) if _SUCCESS.search(words) and not has_doubt else None


async def transcript_of(view: RunView) -> Transcript:
    async def make_reader() -> TranscriptReader:
        return TranscriptReader(RunView(view.reader, view.run))  # `view` itself would never leave the cache.

    return await (await remembered(view, TranscriptReader, make_reader)).read()
