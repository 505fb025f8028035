"""What the person can do with a stored run."""

from collections.abc import Sequence

from webtools_gui.model.run import Run, Source, StopReason
from webtools_gui.model.text import quote, shorten
from webtools_gui.runs.view import RunView
from webtools_gui.stores.protocol import RunStore
from webtools_gui.ui.batches.screen import show_batch
from webtools_gui.ui.context import WindowContext
from webtools_gui.ui.opening import StartScreen
from webtools_gui.ui.runs.doubt import DoubtBanner
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.wording import counted

_NO_BRAIN = "Its page is restored, but only the program that started this run can give it its brain again."


def is_live(context: WindowContext, store: RunStore, run_id: str) -> bool:
    """Whether this window is the run's driver."""
    live = context.own_workbench.view
    return live is not None and live.reader is store and live.run.id == run_id


async def open_run(context: WindowContext, store: RunStore, run_id: str) -> None:
    if is_live(context, store, run_id):
        context.show_workbench(context.own_workbench)
    elif (view := await RunView.open(store, run_id)).run.tasks:
        show_batch(context, store, run_id)
    else:
        context.shell.banner.clear()
        context.show_run(view)


async def resume_run(context: WindowContext, store: RunStore, run_id: str) -> None:
    """Make a run the live one. Its brain waits for Step or Run, so this spends nothing."""
    view = await RunView.open(store, run_id)
    if (limits := await _raised_limits(context, view.run)) is not None:
        context.show_workbench(context.own_workbench)
        context.command(_resume(context, view, limits))


async def delete_runs(context: WindowContext, store: RunStore, runs: Sequence[Run]) -> None:
    what = f"the run {quote(shorten(runs[0].title, 80))}" if len(runs) == 1 else f"{len(runs):,} runs"
    if any(run.tasks for run in runs):
        what = (
            f"the batch {quote(shorten(runs[0].id, 80))} and its"
            if len(runs) == 1
            else f"{what}, and each batch's"
        )
        what += " attempts"
    if not await dialogs.confirm(context.shell, f"Delete {what}? This cannot be undone.", "Delete"):
        return
    # An attempt that stayed would count in the next batch with that id.
    for run_id in dict.fromkeys(each for run in runs for each in (run.id, *run.attempt_ids)):
        if is_live(context, store, run_id):
            await context.own_workbench.new_run()
        await store.delete_run(run_id)
        if context.view and context.view.reader is store and context.view.run.id == run_id:
            context.show_live()
    await store.compact()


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
    if len(live) and context.part(DoubtBanner).ask_about(await live.step(len(live))):
        return
    if workbench.brain:
        words, tone = f"Resumed after {counted(len(live), 'step')}. Step or Run goes on.", "info"
    elif live.run.stop_reason or live.run.source is Source.PERSON:
        words, tone = "The run's page is restored.", "info"
    else:
        words, tone = _NO_BRAIN, "warning"
    if not context.shell.banner.text:  # A page that differs from the recorded one matters more.
        context.shell.banner.say(words, tone)
