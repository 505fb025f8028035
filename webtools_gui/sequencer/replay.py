"""Playing a sequence on a workbench: all of it, one step, or from one on."""

from collections.abc import Collection, Iterable, Mapping

from webtools_gui.agent.events import Event, RunOpened, StepSaved
from webtools_gui.brains.locating import LOCATE_TIMEOUT_MS
from webtools_gui.brains.sequence import SequenceBrain, failed_or_in_doubt
from webtools_gui.model.doings import operation_of
from webtools_gui.model.errors import RunError
from webtools_gui.model.operation import Holder
from webtools_gui.model.placeholders import SECRET
from webtools_gui.model.run import Source, Step
from webtools_gui.model.sequence import Sequence, SequenceStep
from webtools_gui.model.site import RecordedSite
from webtools_gui.model.target import Target
from webtools_gui.model.template import escape
from webtools_gui.redaction.secrets import variable_of
from webtools_gui.redaction.sequences import TypedPasswords
from webtools_gui.runs.view import RunView
from webtools_gui.sequencer.rebasing import rebase
from webtools_gui.workbench import Workbench


class Replay:
    """One playing of a sequence. It is a run like any other, so the workbench pauses, steps and stops it."""

    def __init__(
        self,
        bench: Workbench,
        sequence: Sequence,
        positions: Iterable[int] | None = None,
        *,
        values: Mapping[str, str] | None = None,
        base_url: str | None = None,
        keep_going: bool = False,
        wait_ms: int = LOCATE_TIMEOUT_MS,
        may_fail: Collection[int] = (),
    ) -> None:
        """Without `positions`, all of it plays in a blank session; with them, those play on the live page.

        Raises `RunError` if a parameter has no value.
        """
        self.sequence = sequence
        self._bench = bench
        self._afresh = positions is None
        chosen = range(len(sequence.steps)) if positions is None else sorted(set(positions))
        self.positions = [position for position in chosen if not sequence.steps[position].disabled]
        """Where each step that is to play stands in the sequence, from 0."""
        self.played: dict[int, Step] = {}
        """The run's step for each position that has played."""
        self.view: RunView | None = None
        """Its run, once it has started."""
        if not self.positions:
            raise RunError("There is no enabled step to run")
        part = sequence.model_copy(update={"steps": tuple(sequence.steps[at] for at in self.positions)})
        bound = part.bind(values)
        self._steps = rebase(bound, base_url) if base_url else bound
        self._origins_to_enter = [] if base_url else sequence.access.origins
        self.brain = SequenceBrain(self._steps, keep_going=keep_going, wait_ms=wait_ms, may_fail=may_fail)

    async def check(self) -> None:
        """Raise `RunError` if a secret has no value."""
        session = await self._bench.session()
        own = session.options.access.origins
        needed = self.sequence.access.within(set(self._origins_to_enter) - set(own))
        if missing := await session.secrets.missing(" ".join([*self._values, *needed.values])):
            variables = ", ".join(map(variable_of, missing))
            raise RunError(f"No value for the secret {', '.join(missing)}: set {variables}")

    async def start(self, offline: RecordedSite | None = None, *, keeps_steps: bool = False) -> None:
        """Hand it to the workbench, whose `step` and `run` then play it.

        `offline` answers its blank session, which then needs no secrets.
        """
        if offline is None:
            await self.check()
        if self._afresh:
            await self._bench.new_run(offline, keeps_steps=keeps_steps)
            await (await self._bench.session()).emulate(
                self.sequence.needed_emulation, self.sequence.viewport
            )
        await self._learn_passwords()
        await (await self._bench.session()).add_access(self.sequence.access)
        await self._bench.start_agent(self.sequence.title, self.brain, max_steps=None)
        self.view = self._bench.view
        if not self.is_over:
            self._unsubscribe = self._bench.subscribe(self._follow)

    async def run(self, *, until: int | None = None) -> None:
        """Play on to the end, a failure or a breakpoint, or pause before the position `until`."""
        if self.is_over:
            return
        if until is None or self._bench.view is None:
            await self._bench.run()
        else:
            before = sum(position < until for position in self.positions[len(self.played) :])
            await self._bench.run(until=len(self._bench.view) + before + 1)

    @property
    def position(self) -> int | None:
        """The position that plays next or is playing, or None after the last."""
        return next(iter(self.positions[len(self.played) :]), None)

    @property
    def is_over(self) -> bool:
        """Whether the workbench has let go of it: at its end, after a failure, or because it was stopped."""
        return self._bench.brain is not self.brain

    @property
    def failures(self) -> dict[int, Step]:
        return {position: step for position, step in self.played.items() if failed_or_in_doubt(step)}

    @property
    def succeeded(self) -> bool:
        return self.position is None and not self.failures

    @property
    def healings(self) -> dict[int, Step]:
        """The steps that worked on an element which their target no longer named."""
        return {
            at: step
            for at, step in self.played.items()
            if step.outcome and step.outcome.ok and step.outcome.healed
        }

    def healed_sequence(self, sequence: Sequence | None = None) -> Sequence:
        """The sequence, or an edited form of it, with the targets that healing found in place of the old."""
        found: dict[Target, Target] = {}
        for position, step in self.healings.items():
            old, new = self.sequence.steps[position].operation, operation_of(step.decision)
            if old and new and step.outcome and not step.proposed:
                for was, now in zip(old.holders, new.holders, strict=True):
                    if was.target and now.target and was.target in step.outcome.healed:
                        found[was.target] = now.target
        sequence = sequence or self.sequence
        return sequence.model_copy(update={"steps": tuple(_retarget(step, found) for step in sequence.steps)})

    @property
    def _values(self) -> list[str]:
        return [value for step in self._steps for value in step.values]

    async def _learn_passwords(self) -> None:
        """A password that the sequence spells out is masked from the first step on, not only once typed."""
        secrets = (await self._bench.session()).secrets
        spelled = TypedPasswords(Sequence(steps=tuple(step.map_values(escape) for step in self._steps)))
        for value in self._values:
            is_new = not SECRET.search(secrets.mask(value))
            if is_new and (name := SECRET.fullmatch(spelled.mask_typed(escape(value)))):
                secrets.add(name[1], value)

    def _follow(self, event: Event) -> None:
        if isinstance(event, RunOpened):
            self._unsubscribe()
        elif isinstance(event, StepSaved) and event.step.outcome and event.step.source is Source.SEQUENCE:
            self.played[self.positions[len(self.played)]] = event.step


def _retarget(step: SequenceStep, found: Mapping[Target, Target]) -> SequenceStep:
    def heal(holder: Holder) -> dict[str, Target | None] | None:
        target = found.get(holder.target) if holder.target else None
        return {"target": target, "element_index": None} if target else None

    return step.model_copy(update={"operation": step.operation and step.operation.amended(heal)})
