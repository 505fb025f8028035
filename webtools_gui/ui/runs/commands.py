"""What the person can do with a stored run."""

from collections.abc import Sequence

from webtools_gui.model.batch import BatchHeader, member_ids_of
from webtools_gui.model.errors import RunError
from webtools_gui.model.run import Run, Source, StopReason
from webtools_gui.model.text import quote, shorten
from webtools_gui.runs import pruning
from webtools_gui.runs.view import RunView
from webtools_gui.stores.protocol import RunStore
from webtools_gui.ui.batches.screen import show_batch
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import counted
from webtools_gui.ui.external_agents.panel import OutsidePanel
from webtools_gui.ui.runs.in_doubt import InDoubtBanner
from webtools_gui.ui.start.opening import StartScreen
from webtools_gui.ui.widgets import dialogs

_NO_BRAIN = "The run's page is restored, but its agent can be resumed only by the program that started it."


def is_live(context: WindowContext, store: RunStore, run_id: str) -> bool:
    """Return whether this window is the run's driver."""
    live = context.own_workbench.view
    return live is not None and live.reader is store and live.run.id == run_id


async def open_run(context: WindowContext, store: RunStore, run_id: str) -> None:
    connections = context.part(OutsidePanel).connections
    if is_live(context, store, run_id):
        context.show_own_session()
    elif connection := connections.driving(store, run_id):
        connections.show(connection)
    elif isinstance((view := await RunView.open(store, run_id)).run, BatchHeader):
        show_batch(context, store, run_id)
    else:
        context.shell.banner.clear()
        context.show_run(view)


async def resume_run(context: WindowContext, store: RunStore, run_id: str) -> None:
    """Make a run the live one. Its brain waits for Step or Run, so this spends nothing."""
    view = await RunView.open(store, run_id)
    if (limits := await _raised_limits(context, view.run)) is not None:
        context.show_own_session()
        context.command(_resume(context, view, limits))


async def confirm_and_delete(context: WindowContext, store: RunStore, runs: Sequence[Run]) -> None:
    run_ids = [run.id for run in runs]
    await pruning.delete_runs(store, run_ids, dry_run=True)  # A refusal comes before the question.
    what = f"the run {quote(shorten(runs[0].title, 80))}" if len(runs) == 1 else f"{len(runs):,} runs"
    if any(isinstance(run, BatchHeader) for run in runs):
        what = (
            f"the batch {quote(shorten(runs[0].id, 80))} and its"
            if len(runs) == 1
            else f"{what}, and each batch's"
        )
        what += " attempts"
    if not await dialogs.confirm(context.shell, f"Delete {what}? This cannot be undone.", "Delete"):
        return
    if any(is_live(context, store, each) for run in runs for each in (run.id, *member_ids_of(run))):
        await context.own_workbench.new_run()
    deletion = await pruning.delete_runs(store, run_ids)
    shown = context.view
    if shown and shown.reader is store and any(run.id == shown.run.id for run in deletion.deleted):
        context.show_live()
    if deletion.in_use:
        left = shorten(", ".join(quote(run.id) for run in deletion.in_use), 200)
        raise RunError(f"A run that is in use cannot be deleted: {left}. Stop it, or wait for it to end.")


async def _raised_limits(context: WindowContext, run: Run) -> dict[str, int] | None:
    """A run that has reached a limit gets as much again, if the person agrees. None if they do not."""
    if run.stop_reason is StopReason.MAX_STEPS and run.max_steps:
        limit, used, noun = run.max_steps, run.max_steps, "step"
    elif run.stop_reason is StopReason.MAX_BUDGET_TOKENS and run.max_budget_tokens:
        limit, used, noun = run.max_budget_tokens, max(run.usage.tokens, run.max_budget_tokens), "token"
    else:
        return {}
    question = f"This run has reached its limit of {counted(limit, noun)}. Allow {limit:,} more?"
    agreed = await dialogs.confirm(context.shell, question, "Raise the limit")
    return {run.stop_reason.value: used + limit} if agreed else None


async def _resume(context: WindowContext, view: RunView, limits: dict[str, int]) -> None:
    workbench = context.own_workbench
    last = await view.step(len(view)) if len(view) else None
    page = last and (last.after or last.before)
    context.part(StartScreen).serve_if_demo(page.url if page else view.run.start_url or "")
    await workbench.resume(view, None, **limits)
    if (live := workbench.view) is None or live.run.id != view.run.id:
        return  # It was cancelled.
    context.show_live()
    if len(live) and context.part(InDoubtBanner).ask_about(await live.step(len(live))):
        return
    if workbench.brain:
        words, tone = f"Resumed after {counted(len(live), 'step')}. Step or Run goes on.", "info"
    elif live.run.stop_reason or live.run.source is Source.PERSON:
        words, tone = "The run's page is restored.", "info"
    else:
        words, tone = _NO_BRAIN, "warning"
    if not context.shell.banner.text:  # A page that differs from the recorded one matters more.
        context.shell.banner.show_message(words, tone)
