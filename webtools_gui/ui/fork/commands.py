"""Forking the shown run, and the line in Steps that names a fork's parent."""

from collections.abc import Sequence

from webtools_gui.model.run import Source, Step
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import shorten
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.actions import UserAction
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.fork.dialog import ForkChoice, ForkDialog
from webtools_gui.ui.fork.replaying import can_replay, replay
from webtools_gui.ui.programs.launching import fork_program
from webtools_gui.ui.runs.sites import site_of
from webtools_gui.ui.steps.panel import StepsPanel
from webtools_gui.ui.turns.shown import Turns
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import STRETCH, action_button, bar, label, set_tone, show_text
from webtools_gui.ui.widgets.lines import ElidedLabel

_NAMED = 8
_OFFLINE = "Offline: its pages come from a recording."
_GOING_ONLINE = "File › New Run goes online."


def install(context: WindowContext) -> None:
    """Comes after the diff, whose action it shows."""

    def fork_here() -> object:
        return context.step and fork(context, context.step.number)

    add = context.actions.group("again", "Debug", when=lambda: context.step is not None)
    action = add("fork", "Fork from This Step…", fork_here, "Ctrl+Shift+K", "repo-forked", brief="Fork")
    steps = context.part(StepsPanel)
    steps.add_button(action_button(action, text=True))
    steps.table.addAction(action)

    context.actions.add(
        UserAction(
            "again.replay",
            "Replay the Run",
            lambda: replay(context),
            "Debug",
            icon="debug-restart",
            enabled=lambda: can_replay(context),
            brief="Replay",
        )
    )
    replaying = bar(action_button(context.actions["again.replay"], text=True), STRETCH)
    replaying.hide()
    context.changed.connect(lambda: replaying.setVisible(can_replay(context)))
    steps.add_at_foot(replaying)
    parent = ElidedLabel("muted")
    parent.setContentsMargins(theme.TIGHT, 0, 0, 0)
    lineage = bar(parent, action_button(context.actions["again.parent"], text=True), grow=parent)
    lineage.hide()
    verdict = label(wrap=True, selectable=True)
    verdict.setFont(theme.font(theme.SMALL))
    verdict.setContentsMargins(theme.GAP, theme.TIGHT, theme.GAP, theme.TIGHT)
    steps.add_under_controls(verdict)
    steps.add_under_controls(lineage)

    def follow() -> None:
        run = context.view.run if context.view else None
        lineage.setVisible(bool(run and run.parent_id))
        how = f"Fork at step {run.forked_at}" if run and run.forked_at else "Replay"
        parent.show_message(f"{how} of {run.parent_id}" if run else "")
        ending = run.replay if run else None
        words = shorten(str(ending or ""), 200)
        is_own = context.view is context.own_workbench.view
        offline = f"{_OFFLINE}\n{_GOING_ONLINE}" if is_own else _OFFLINE
        lines = [offline if run and run.offline else "", words[:1].upper() + words[1:]]
        show_text(verdict, "\n".join(filter(None, lines)))
        set_tone(verdict, "error" if ending and ending.divergence else "muted")

    context.changed.connect(follow)
    follow()


async def fork(context: WindowContext, number: int) -> None:
    """Ask what should be different at a step of the shown run, and begin that run."""
    from webtools_gui.demo.scenarios import scenario_for

    if (view := context.view) is None:
        return
    if view.run.command:
        turns = context.part(Turns)
        chosen = turns.kept_by(number)[context.call :][:1] if context.call is not None else []
        turn = (
            next(iter(chosen), None)
            or turns.transcript.turn_of(number)
            or next(iter(turns.kept_by(number)), None)
        )
        await fork_program(context, view, number, turn)
        return
    step = await view.step(number)
    page = await view.snapshot(step.before) if step.before else Snapshot()
    scenario = scenario_for(view.run.goal) if view.run.source is Source.CUSTOM else None
    has_site = bool(view.run.offline or await site_of(context, view))
    dialog = ForkDialog(context, view.run, step, page, scenario.hint if scenario else "")
    dialog.offline.setVisible(has_site)
    if await dialogs.answer(dialog) and (choice := dialog.choice):
        if scenario and not choice.brain:
            choice = choice._replace(brain=scenario.brain)
        context.show_own_session()
        context.command(_begin(context, view, number, choice))


async def _begin(context: WindowContext, view: RunView, number: int, choice: ForkChoice) -> None:
    async def confirm(steps: Sequence[Step]) -> bool:
        lines = [f"{step.number}  {shorten(step.decision.describe(), 80)}" for step in steps[:_NAMED]]
        lines += [f"and {len(steps) - _NAMED} more"] if len(steps) > _NAMED else []
        question = "To restore the page, these steps must run again. They sent data, and would send it again:"
        return await dialogs.confirm(context.shell, "\n".join([question, "", *lines]), "Repeat them")

    workbench = context.own_workbench
    is_same = await workbench.fork(
        view,
        number,
        decision=choice.decision,
        hint=choice.hint,
        goal=choice.goal,
        brain=choice.brain,
        confirm=confirm,
        offline=choice.offline,
    )
    if is_same is None:
        return
    if workbench.pending is None and workbench.brain is None and is_same:
        context.shell.banner.show_message(
            f"The page is as it was before step {number}. Continue by hand.", "info"
        )
    # A page that came back otherwise, or a decision that would send data again, is for the person to judge.
    if choice.runs and is_same and workbench.pending and not workbench.pending.warning:
        await workbench.run()
