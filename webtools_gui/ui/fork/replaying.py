"""The Replay button: the shown run again, offline where it can be."""

from webtools_gui.brains.locating import LOCATE_TIMEOUT_MS
from webtools_gui.exchange.sequences import load_sequence
from webtools_gui.model.batch import BatchHeader
from webtools_gui.runs.view import RunView
from webtools_gui.sequencer.offline import OfflineReplay
from webtools_gui.sequencer.replay import Replay
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.programs.launching import replay_program
from webtools_gui.ui.runs.sites import site_of
from webtools_gui.ui.sequence.values import ask_for_secrets
from webtools_gui.ui.widgets import dialogs

_NO_SITE = "This run's site was not kept, so its steps would run on the real one, also those that send data."


def can_replay(context: WindowContext) -> bool:
    if (view := context.view) is None or isinstance(view.run, BatchHeader):
        return False
    if view.run.command:
        return not context.shows_live_run
    return bool(len(view) and (view.run.stop_reason or not context.shows_live_run))


async def replay(context: WindowContext) -> None:
    if (view := context.view) is None:
        return
    if view.run.command:
        await replay_program(context, view)
    elif view.run.offline or await site_of(context, view):
        await _replay_offline(context, view)
    elif await dialogs.confirm(context.shell, _NO_SITE, "Replay"):
        sequence = await load_sequence(view.reader, view.run.id)
        if await ask_for_secrets(context, (value for step in sequence.steps for value in step.values)):
            context.show_own_session()
            context.command(_play(Replay(context.own_workbench, sequence)))


async def _play(live: Replay) -> None:
    await live.start()
    await live.run()


async def _replay_offline(context: WindowContext, view: RunView) -> None:
    again = await OfflineReplay.of(context.own_workbench, view, LOCATE_TIMEOUT_MS)

    def judge_when_over() -> None:
        """A breakpoint may hold it, and Run then takes it to its end."""
        if again.replay.is_over:
            context.changed.disconnect(judge_when_over)
            context.tasks.start(again.judge())

    async def play() -> None:
        await again.start()
        context.changed.connect(judge_when_over)
        await again.replay.run()

    context.show_own_session()
    context.command(play())
