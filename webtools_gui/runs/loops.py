"""Noticing that a run goes round in circles."""

from collections.abc import Hashable, Sequence

from webtools_gui.matching.actions import action_of_step
from webtools_gui.model.decision import Act
from webtools_gui.model.doings import SCROLLS
from webtools_gui.model.run import Source, Step, StepStatus

WINDOW = 20
"""How many steps back a repeat is looked for."""


def loop_key(step: Step) -> Hashable | None:
    """Return a key for noticing loops.

    Equal for two steps that did the same on the same page with the same result.

    None for a step that cannot be part of a loop, since a person wrote it down or it never ran.
    """
    if step.source in (Source.PERSON, Source.SEQUENCE) or not (step.before and step.after and step.outcome):
        return None
    if step.outcome.status in (StepStatus.SKIPPED, StepStatus.IN_DOUBT):
        return None
    turn = (action_of_step(step), step.before.signature, step.after.signature)
    if isinstance(step.decision, Act) and step.decision.operation.type in SCROLLS:
        # A signature leaves out where the page is scrolled to; the elements' boxes do not.
        return (*turn, step.after.snapshot, step.after.screenshot)
    return turn


def notice_loop(history: Sequence[Step], step: Step) -> tuple[str, ...]:
    """What to tell the brain if `step` repeats an earlier one."""
    turn = loop_key(step)
    repeats = [str(earlier.number) for earlier in history[-WINDOW:] if turn and loop_key(earlier) == turn]
    if not repeats:
        return ()
    return (
        f"You are in a loop, going round in circles: this repeats step {', '.join(repeats[-5:])} "
        "on the same page with the same result. Try something else, or stop.",
    )
