"""The shown run as rows. A step is loaded when its row is first painted."""

from typing import Any

from PySide6.QtCore import QAbstractListModel

from webtools_gui.agent.pending import PendingDecision
from webtools_gui.analysis.diagnosis import FindingKind
from webtools_gui.model.run import Source, Step
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import SOURCES, duration, outcome_of
from webtools_gui.ui.diagnosis.findings import Findings
from webtools_gui.ui.steps.turn_rows import describe_turn
from webtools_gui.ui.turns.shown import Turns
from webtools_gui.ui.widgets.basics import tooltip
from webtools_gui.ui.widgets.tables import ROOT, Index, Role

_OF_A_REPLY = (FindingKind.MISSING_INDEX, FindingKind.REFUSED_REPLY)


class StepsModel(QAbstractListModel):
    """Row n - 1 is step n. A pending decision is one more row."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._count = 0
        self._asked: set[int] = set()
        self.findings = context.part(Findings)
        self.findings.changed.connect(self._repaint)
        self.turns = context.part(Turns)
        context.run_swapped.connect(self._reset)
        context.changed.connect(self._catch_up)

    @property
    def has_agent(self) -> bool:
        return self._context.view is not None and self._context.view.run.source is not Source.PERSON

    def chosen_call(self, row: int) -> int | None:
        """Return the place of the turn above a row, if that is what is shown."""
        context = self._context
        return context.call if context.is_past and context.step and context.step.number == row + 1 else None

    def entry(self, row: int) -> Step | PendingDecision | None:
        """Return the step or the pending decision of a row. None while the step is loading."""
        view = self._context.view
        if view is None or row >= len(view):
            return self._context.pending
        if (step := view.cached(row + 1)) is None and row not in self._asked:
            self._asked.add(row)
            if len(self._asked) == 1:
                self._context.tasks.start(self._load(view), key=self)
        return step

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.AccessibleTextRole, Role.ToolTipRole):
            return None
        entry = self.entry(index.row()) if index.isValid() else None
        if entry is None:
            return None
        turns = self.turns.kept_by(entry.number) if role != Role.ToolTipRole else []
        lines = [*map(describe_turn, turns), f"{entry.number} {entry.decision.describe()}"]
        if isinstance(entry, PendingDecision):
            lines.append("Next: it has not run yet")
        else:
            time = f" ({duration(entry.outcome.duration_ms)})" if entry.outcome else ""
            lines.append(outcome_of(entry) + time)
        if entry.proposed:
            lines.append(f"In place of {entry.proposed.describe()}")
        if entry.source is Source.PERSON and self.has_agent and role != Role.ToolTipRole:
            lines.append("By you")
        findings = self.findings.at(entry.number)
        if role == Role.ToolTipRole:
            lines += [each.without_indexes for each in findings]
            return tooltip("\n".join([*lines, f"By {SOURCES[entry.source]}. {entry.decision.reason}"]))
        return ". ".join(
            [*lines, *([f"Finding: {self.finding_at(entry)}"] if self.finding_at(entry) else [])]
        )

    def finding_at(self, entry: Step | PendingDecision) -> str:
        """The kinds of a step's findings, less those that its failure or a turn above it already says."""
        said = _OF_A_REPLY if any(turn.came_to_nothing for turn in self.turns.kept_by(entry.number)) else ()
        kinds = dict.fromkeys(each.kind for each in self.findings.at(entry.number) if each.kind not in said)
        has_failed = isinstance(entry, Step) and entry.outcome and entry.outcome.error
        return ", ".join(kind.words for kind in kinds if not has_failed or kind is FindingKind.LOOP)

    async def _load(self, view: RunView) -> None:
        """Load steps for the rows.

        After a failure the rows stay asked for, so that painting does not try again without end.
        """
        while self._asked:
            row = max(self._asked)
            await view.step(row + 1)
            self._asked.discard(row)
        self._repaint()

    def _reset(self) -> None:
        self._context.tasks.cancel(self)
        self.beginResetModel()
        self._count, self._asked = 0, set()
        self.endResetModel()

    def _catch_up(self) -> None:
        view, pending = self._context.view, self._context.pending
        count = max(len(view) if view else 0, pending.number if pending else 0)
        if not self._context.tasks.is_running(self):
            self._asked.clear()
        if count > self._count:
            self.beginInsertRows(ROOT, self._count, count - 1)
            self._count = count
            self.endInsertRows()
        elif count < self._count:
            self.beginRemoveRows(ROOT, count, self._count - 1)
            self._count = count
            self.endRemoveRows()
        self._repaint()

    def _repaint(self) -> None:
        if self._count:
            self.dataChanged.emit(self.index(0), self.index(self._count - 1))
