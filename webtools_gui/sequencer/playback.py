"""A sequence played once, or once for each row of values, and what there is to say about it."""

from collections.abc import Iterable, Mapping
from collections.abc import Sequence as Rows

from webtools_gui.model.run import Step
from webtools_gui.model.sequence import Sequence
from webtools_gui.sequencer.replay import Replay
from webtools_gui.workbench import Workbench


class Playback:
    """Plays a sequence for each row of values.

    Each row is a replay and a run of its own. A row that fails is the last, unless `keep_going`.
    """

    def __init__(
        self,
        bench: Workbench,
        sequence: Sequence,
        positions: Iterable[int] | None = None,
        *,
        rows: Rows[Mapping[str, str]] = ({},),
        keep_going: bool = False,
    ) -> None:
        self.bench = bench
        self.sequence = sequence
        self.rows = rows
        self.replays: list[Replay] = []
        """One for each row that has begun."""
        self._positions = None if positions is None else tuple(positions)
        self._keep_going = keep_going
        self._is_stopped = False
        steps = sequence.steps if self._positions is None else [sequence.steps[at] for at in self._positions]
        self._part = sequence.model_copy(update={"steps": tuple(steps)})

    @property
    def unset_parameters(self) -> list[str]:
        """Those that the steps to play use, and that neither the rows nor the defaults give."""
        return [
            name for name in self._part.parameters if name not in self.sequence.defaults | {**self.rows[0]}
        ]

    @property
    def values(self) -> list[str]:
        """Every value that may name a secret which is needed."""
        given = [value for row in self.rows for value in row.values()]
        return given + [
            value for step in self._part.bind(self.rows[0]) if not step.disabled for value in step.values
        ]

    @property
    def has_next_row(self) -> bool:
        """Whether `play` would begin a row now. One that the person stopped is the last."""
        if self._is_stopped or not self.replays:
            return not self._is_stopped
        last = self.replays[-1]
        ended_well = last.position is None and (self._keep_going or not last.failures)
        return last.is_over and ended_well and len(self.replays) < len(self.rows)

    async def play(self, *, until: int | None = None) -> None:
        """Play the rows that are left, or up to a pause. `until` is a position before which to pause."""
        while self.has_next_row:
            values = self.rows[len(self.replays)]
            replay = Replay(
                self.bench, self.sequence, self._positions, values=values, keep_going=self._keep_going
            )
            self.replays.append(replay)
            await replay.start()
            await (self.bench.stop() if self._is_stopped else replay.run(until=until))

    def stop(self) -> None:
        """Begin no further row. Between two rows, the workbench has no brain to dismiss."""
        self._is_stopped = True

    @property
    def failures(self) -> list[str]:
        """A line for each step that failed, with the nearest candidates if its target was lost."""
        return [
            f"{self._place(row, position)} failed: {step.outcome.error}"
            for row, replay in enumerate(self.replays, 1)
            for position, step in replay.failures.items()
            if step.outcome
        ]

    @property
    def healings(self) -> list[str]:
        """A line for each step that healed, saying what it matched."""
        steps = {position: step for replay in self.replays for position, step in replay.healings.items()}
        return [
            f"Step {self.number_of(at)}: {' '.join(step.outcome.notices)}"
            for at, step in sorted(steps.items())
            if step.outcome
        ]

    def healed(self, sequence: Sequence) -> Sequence:
        """Return `sequence`, which may have been edited since, with the targets that healing found."""
        for replay in self.replays:
            sequence = replay.healed_sequence(sequence) if replay.healings else sequence
        return sequence

    def step_at(self, position: int) -> Step | None:
        """What the latest row made of a position."""
        return self.replays[-1].played.get(position) if self.replays else None

    @property
    def position(self) -> int | None:
        """The position that plays next or is playing."""
        return self.replays[-1].position if self.replays and not self.replays[-1].is_over else None

    def number_of(self, position: int) -> str:
        """A step's place, with the number by which an import's warnings know it, if that is another."""
        origin = self.sequence.steps[position].origin
        differs = origin and origin.number != position + 1
        return f"{position + 1}" + (f" (imported as step {origin.number})" if origin and differs else "")

    def _place(self, row: int, position: int) -> str:
        number = self.number_of(position)
        return f"Row {row}, step {number}" if len(self.rows) > 1 else f"Step {number}"
