"""A run without its failed steps, loops and detours, once a replay has shown that it ends the same."""

from collections.abc import Sequence as Steps
from dataclasses import dataclass

from webtools_gui.agent.breakpoints import Breakpoints
from webtools_gui.agent.fork import Confirm
from webtools_gui.exchange.sequences import sequence_of
from webtools_gui.model.decision import Extract, Record, Stop
from webtools_gui.model.doings import operation_of, sent_data
from webtools_gui.model.operation import OperationType
from webtools_gui.model.run import Source, Step
from webtools_gui.model.sequence import Sequence
from webtools_gui.model.snapshot import Effect
from webtools_gui.model.text import counted
from webtools_gui.runs.view import RunView
from webtools_gui.sequencer.replay import Replay
from webtools_gui.workbench import Workbench

_LEAVE_NO_TRACE = (
    OperationType.EXPECT,
    OperationType.WAIT_FOR,
    OperationType.DRAG,
    OperationType.TYPE,
    OperationType.NEW_TAB,
    OperationType.CLOSE_TAB,
    OperationType.WHEEL,
    OperationType.KEY_DOWN,
    OperationType.KEY_UP,
    OperationType.RESIZE,
    OperationType.SET_HEADERS,
    OperationType.UNREPEATABLE,
)


@dataclass(frozen=True)
class CleanUp:
    """A shorter sequence to offer, or the reason why there is none."""

    sequence: Sequence | None
    message: str
    dropped: tuple[int, ...] = ()
    """The numbers of the run's steps that it does without."""


def essential_steps(steps: Steps[Step]) -> list[Step]:
    """The steps that worked, less each stretch that came back to where it began and left nothing behind."""
    kept: list[Step] = []
    fixed = 0  # No stretch reaches back over a step that left something behind.
    for step in steps:
        if not (step.outcome and step.outcome.ok) or isinstance(step.decision, Stop):
            continue
        if len(kept) > fixed and _overwrites(step, kept[-1]):
            kept.pop()
        kept.append(step)
        if _has_lasting_effect(step):
            fixed = len(kept)
        elif step.after:
            starts = [earlier.before and earlier.before.signature for earlier in kept[fixed:]]
            if step.after.signature in starts:
                del kept[fixed + starts.index(step.after.signature) :]
    return kept


async def clean_up(bench: Workbench, view: RunView, confirm: Confirm | None = None) -> CleanUp:
    """Try the shorter sequence in a blank session beside the live one, which it leaves alone.

    The trial really repeats the steps, so any that sent data need `confirm` to agree.
    """
    steps = await view.steps()
    kept = essential_steps(steps)
    numbers = {step.number for step in kept}
    dropped = tuple(s.number for s in steps if s.number not in numbers and not isinstance(s.decision, Stop))
    if not dropped:
        return CleanUp(None, "There is nothing to drop.")
    sequence = sequence_of(view.run, kept)
    if not sequence.steps:
        return CleanUp(None, "No step would be left.")
    if (sending := [step for step in kept if sent_data(step)]) and not (confirm and await confirm(sending)):
        return CleanUp(None, "The clean-up was not tried, since that would send data again.")
    if problem := await _verify_by_replay(bench, sequence, steps):
        return CleanUp(None, f"The clean-up is not offered: {problem}")
    count = counted(len(dropped), "step")
    return CleanUp(sequence, f"A replay without {count} reached the same end.", dropped)


async def _verify_by_replay(bench: Workbench, sequence: Sequence, original: Steps[Step]) -> str | None:
    """What kept a replay from the original's end."""
    options = bench.options.model_copy(update={"storage_state_path": None})
    async with await bench.sibling(options) as trial:
        trial.breakpoints = Breakpoints()
        (await trial.session()).secrets.update((await bench.session()).secrets)
        replay = Replay(trial, sequence)
        await replay.start()
        view = trial.view
        await replay.run()
    if view:
        await (await bench.store()).delete_run(view.run.id)
    for position, step in replay.failures.items():
        return f"its step {position + 1}, {step.decision.describe()}, {step.outcome}"
    played = list(replay.played.values())
    if _end_of(played) != _end_of(original):
        return "its replay ended on a page that differs."
    if _records_of(played) != _records_of(original):
        return "its replay extracted other records."
    return None


def _has_lasting_effect(step: Step) -> bool:
    """Return whether a step counts even if the page looks the same after it."""
    operation = operation_of(step.decision)
    return (
        isinstance(step.decision, Extract)
        or sent_data(step)
        or (operation is not None and operation.type in _LEAVE_NO_TRACE)
        # A recorded Hover is noted after its menu has opened.
        or (operation is not None and operation.type is OperationType.HOVER and step.source is Source.PERSON)
        or (operation is not None and bool(operation.point or operation.offset))  # A drawing cannot be read.
        or (
            step.outcome is not None
            and not {Effect.DOWNLOAD, Effect.OPENED_TAB}.isdisjoint(step.outcome.effects)
        )
    )


def _overwrites(step: Step, earlier: Step) -> bool:
    new, old = operation_of(step.decision), operation_of(earlier.decision)
    sets_field = (
        new and old and new.type is old.type and new.type in (OperationType.FILL, OperationType.SELECT)
    )
    return bool(sets_field and new and old and new.target and new.target == old.target)


def _end_of(steps: Steps[Step]) -> str | None:
    return next((step.after.signature for step in reversed(steps) if step.after), None)


def _records_of(steps: Steps[Step]) -> list[Record]:
    return [record for step in steps if step.outcome for record in step.outcome.records]
