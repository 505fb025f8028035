"""A store's runs as rows."""

from collections.abc import Sequence
from datetime import datetime

from webtools_gui.analysis.outcomes import ENDINGS, verdict_in_words
from webtools_gui.brains.providers import split_name
from webtools_gui.model.batch import BatchHeader, member_ids_of
from webtools_gui.model.run import Source, StopReason, now
from webtools_gui.runs.listing import ListedRun
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.formatting import SOURCES
from webtools_gui.ui.runs.diagnoses import Diagnoses
from webtools_gui.ui.widgets.tables import Role, RowsModel

_STATES = {
    # state: (words, icon, colour)
    "running": ("Running", "play-circle", "accent"),
    "stopped": (ENDINGS[StopReason.STOPPED], "pass", "good"),
    "failed": ("Failed", "error", "error"),
    "passed": ("Passed", "pass-filled", "good"),
    "broken": ("Broken", "debug-disconnect", "warning"),
    "skipped": ("Skipped", "debug-step-out", "muted"),
    "batch": ("Batch", "layers", "accent"),
    "unfinished": ("Unfinished", "debug-pause", "warning"),
    "max_steps": (ENDINGS[StopReason.MAX_STEPS], "circle-slash", "warning"),
    "max_budget_tokens": (ENDINGS[StopReason.MAX_BUDGET_TOKENS], "circle-slash", "warning"),
}
_BY_HAND = ("By hand", "account", "muted")
_MAIN_COLUMNS = ("State", "Name")


def look_of(listed: ListedRun) -> tuple[str, str, str]:
    """Return a run's state as a word, an icon and a colour.

    A run made by hand has no end, so it is not called unfinished.
    """
    if listed.state == "stopped" and listed.run.failed_step:
        return _STATES["failed"]
    is_by_hand = listed.state == "unfinished" and listed.run.source is Source.PERSON
    return _BY_HAND if is_by_hand else _STATES[listed.state]


def cells_of(listed: ListedRun) -> dict[str, str]:
    run, updated = listed.run, listed.run.updated_at.astimezone()
    is_today = updated.date() == now().astimezone().date()
    return {
        "State": look_of(listed)[0],
        "Name": run.title
        + (
            f" · {run.id}" if isinstance(run, BatchHeader) else ""
        )  # Batches of the same tasks differ only in their ids.
        + ((f" · fork at step {run.forked_at}" if run.forked_at else " · replay") if run.parent_id else ""),
        "Brain": split_name(run.model, None)[1]
        if run.model
        else ""
        if isinstance(run, BatchHeader)
        else SOURCES[run.source],
        "Steps": "" if isinstance(run, BatchHeader) else f"{run.steps:,}",
        "Records": f"{run.records:,}" if run.records else "",
        "Tokens": f"{run.usage.tokens:,}" if run.usage.tokens else "",
        "Cost": f"${run.usage.cost:.4f}" if run.usage.cost else "",
        "Updated": f"Today {updated:%H:%M}" if is_today else f"{updated:%Y-%m-%d %H:%M}",
        "Id": run.id,
    }


def matches(listed: ListedRun, query: str) -> bool:
    """Return whether each word of `query` is in the run's row, its goal, its first address or its error."""
    run = listed.run
    words = " ".join([*cells_of(listed).values(), run.goal, run.start_url or "", run.error or ""])
    return all(word in words.casefold() for word in query.casefold().split())


def by_start(runs: Sequence[ListedRun]) -> list[ListedRun]:
    """The latest first. A batch stands above its attempts, and not buried under them."""
    starts = {each.run.id: each.run.created_at for each in runs}

    def place(listed: ListedRun) -> tuple[datetime, bool]:
        run = listed.run
        return max(starts[each] for each in (run.id, *member_ids_of(run)) if each in starts), isinstance(
            run, BatchHeader
        )

    return sorted(runs, key=place, reverse=True)


class RunsModel(RowsModel[ListedRun]):
    """A store's runs as rows. `headers` are keys of `cells_of`, or `Findings`."""

    def __init__(self, diagnoses: Diagnoses, *headers: str) -> None:
        super().__init__(*headers)
        self._diagnoses = diagnoses
        diagnoses.changed.connect(self._repaint)

    def _repaint(self) -> None:
        if self.rows:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, len(self.headers) - 1))

    def text(self, row: ListedRun, column: int) -> str:
        if self.headers[column] == "Findings":
            findings = self._diagnoses.known(row.run)
            kinds = dict.fromkeys(each.kind.words for each in findings or ())
            said = [*(["incomplete record"] if row.run.warnings else []), *kinds]
            return ", ".join(said).capitalize() or ("None" if findings is not None else "")
        return cells_of(row)[self.headers[column]]

    def tip(self, row: ListedRun, column: int) -> str:
        run = row.run
        fork = run.parent_id and (
            f"Forked from {run.parent_id}" + (f" at step {run.forked_at}" if run.forked_at else "")
        )
        return "\n".join(
            filter(
                None,
                [
                    run.name,
                    run.goal,
                    run.start_url,
                    run.model,
                    f"Run {run.id}",
                    fork,
                    verdict_in_words(run) if run.standing_verdict else run.error,
                    *run.warnings,
                    *(each.without_indexes for each in (self._diagnoses.known(run) or [])[:5]),
                ],
            )
        )

    def decorate(self, row: ListedRun, column: int, role: int) -> object:
        has_findings = bool(self._diagnoses.known(row.run))
        if role == Role.DecorationRole and self.headers[column] == "State":
            self._diagnoses.ask_for(row)  # Only painting asks for an icon.
            is_doubtful = (has_findings or row.run.warnings) and row.state == "stopped"
            return theme.icon(*(("warning", "warning") if is_doubtful else look_of(row)[1:]))
        if role == Role.ForegroundRole and self.headers[column] == "Findings" and has_findings:
            return theme.colour("warning")
        is_aside = role == Role.ForegroundRole and self.headers[column] not in _MAIN_COLUMNS
        return theme.colour("muted") if is_aside else None
