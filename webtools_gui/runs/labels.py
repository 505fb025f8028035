"""The name and the verdict that a person gives a run."""

from typing import Any

from webtools_gui.model.errors import RunError
from webtools_gui.model.run import Run
from webtools_gui.model.verdict import Judgement, Verdict
from webtools_gui.stores.protocol import RunStore

LONGEST_NAME, LONGEST_REASON = 200, 2000
NO_VERDICT = "none"
VERDICTS = (Judgement.PASSED.value, Judgement.FAILED.value, NO_VERDICT)


def label_changes(name: str | None, verdict: str | None, reason: str) -> dict[str, Any]:
    """The changes to a header. What is None stays as it is."""
    changes: dict[str, Any] = {}
    if name is not None:
        changes["name"] = _line(name, LONGEST_NAME, "A run's name")
    if verdict is not None and verdict not in VERDICTS:
        raise RunError("A verdict is passed, failed or none")
    if verdict is None or verdict == NO_VERDICT:
        if reason.strip():
            raise RunError("A reason needs the verdict passed or failed")
        return changes if verdict is None else changes | {"review": None}
    reason = _line(reason, LONGEST_REASON, "A verdict's reason")
    return changes | {"review": Verdict(judgement=Judgement(verdict), reason=reason)}


async def label_stored(store: RunStore, run_id: str, changes: dict[str, Any]) -> Run:
    """Change the header of a run that nobody drives. It keeps the time of its last step."""
    await _require(store, run_id)  # A lease would leave a trace of a run that does not exist.
    async with store.lease(run_id):
        run = (await _require(store, run_id)).model_copy(update=changes)
        await store.save_run(run)
    return run


async def _require(store: RunStore, run_id: str) -> Run:
    if (run := await store.load_run(run_id)) is None:
        raise RunError(f"There is no run {run_id!r}")
    return run


def _line(text: str, longest: int, what: str) -> str:
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    if len(line) > longest:
        raise RunError(f"{what} has at most {longest:,} characters")
    return line
