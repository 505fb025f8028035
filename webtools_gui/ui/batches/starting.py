"""The ways to a batch: the shown run again, a tasks file, and the flaky agent of the demo."""

from functools import partial

from pydantic import ValidationError
from PySide6.QtWidgets import QDialog

from webtools_gui.agent.engine import DEFAULT_MAX_STEPS
from webtools_gui.batches.running import Progress, fill_batch
from webtools_gui.batches.tasks import MAX_TIMES, Expectation, Task, Tasks, load_tasks
from webtools_gui.demo.scenarios import FLAKY_ANSWER, FLAKY_GOAL, flaky_brain, scenario_for
from webtools_gui.exchange.sequences import load_sequence
from webtools_gui.model.errors import RunError
from webtools_gui.model.run import Source
from webtools_gui.model.text import explain, shorten
from webtools_gui.runs.journal import new_run_id
from webtools_gui.runs.view import RunView
from webtools_gui.ui.batches.expectations import last_expectation, remember_expectations
from webtools_gui.ui.batches.screen import show_batch
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.programs.launching import describe_command
from webtools_gui.ui.runs.sites import SiteFiles, offline_choice, site_of
from webtools_gui.ui.start.opening import StartScreen
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import (
    STRETCH,
    button,
    column,
    flat_button,
    form,
    label,
    line_edit,
    number_box,
    row,
)

_TIMES, _JOBS = 20, 4


def install(context: WindowContext) -> None:
    add = context.actions.group("batch", "Debug")
    add(
        "again",
        f"Run This {_TIMES} Times…",
        partial(_run_again, context),
        icon="layers",
        when=lambda: bool(context.view and len(context.view)),
    )
    add("file", "Run a Tasks File…", partial(_run_file, context), icon="checklist")
    context.actions.group("batch", "Demo")(
        "demo", "An agent that fails three times in ten", partial(_run_demo, context), icon="layers"
    )


async def _run_demo(context: WindowContext) -> None:
    url, expect = context.part(StartScreen).demo_url(), Expectation(records=(FLAKY_ANSWER,))
    await _run(
        context,
        Tasks(
            task=(Task(name="price", url=url, goal=FLAKY_GOAL, expect=expect, brain=flaky_brain),),
            times=_TIMES,
        ),
        _JOBS,
    )


async def _run_file(context: WindowContext) -> None:
    if path := await dialogs.file_to_open(context.shell, "Run a Tasks File", "Tasks (*.toml);;All files (*)"):
        tasks = await load_tasks(path)
        commands = [describe_command(task.command, str(task.folder)) for task in tasks.task if task.command]
        if not commands or await dialogs.confirm(
            context.shell, "\n\n".join(["This file runs:", *commands[:10]]), "Run them"
        ):
            await _run(context, tasks, _JOBS)


async def _run_again(context: WindowContext) -> None:
    if view := context.view:
        try:
            task, what = await _task_of(view)
        except ValidationError as error:
            raise RunError(f"This run cannot be repeated: {explain(error)}") from None
        context.part(StartScreen).serve_if_demo(view.run.start_url or view.run.first_url or "")
        dialog = RepeatDialog(context, what, earlier := last_expectation(context.settings, task))
        dialog.offline.setHidden(not (view.run.offline or await site_of(context, view)))
        dialog.offline.setChecked(bool(view.run.offline))
        if await dialogs.answer(dialog):
            typed = {"text": dialog.text.text().strip() or None, "url": dialog.url.text().strip() or None}
            times, jobs = dialog.times.value(), dialog.jobs.value()  # The dialog is gone after an await.
            site = str(await SiteFiles.of(context).file_for(view)) if dialog.offline.isChecked() else None
            task = task.model_copy(update={"expect": earlier.model_copy(update=typed), "offline": site})
            await _run(context, Tasks(task=(task,), times=times), jobs)


async def _task_of(view: RunView) -> tuple[Task, str]:
    """The task that repeats a run, and what it does in words."""
    run = view.run
    name = shorten(run.goal.replace("/", " ").replace("@", " "), 40) or "steps"
    if run.command:
        return Task.model_validate(
            {"name": name, "command": run.command, "folder": run.folder}
        ), describe_command(run.command, run.folder)
    scenario = scenario_for(run.goal) if run.source is Source.CUSTOM else None
    if scenario or run.source in (Source.MODEL, Source.RULES):
        task = Task(
            name=name,
            url=run.start_url or run.first_url,
            goal=run.goal,
            models=tuple(filter(None, [run.model])),
            model_url=run.model_url,
            system_prompt=run.system_prompt,
            max_steps=run.max_steps or DEFAULT_MAX_STEPS,
            brain=(lambda _: scenario.brain) if scenario else None,
        )
        return task, f"{run.model or 'The agent'} goes for the goal from {shorten(task.url or '', 100)}."
    return Task(name=name, sequence=await load_sequence(view.reader, run.id)), "Its steps are replayed."


async def _run(context: WindowContext, tasks: Tasks, jobs: int) -> None:
    host, batch_id = context.own_workbench, new_run_id()
    store = await host.store()

    remember_expectations(context.settings, tasks.task)
    shown: set[str] = set()

    def show_progress(progress: Progress) -> None:
        screen.refresh()
        if new := [warning for warning in progress.warnings if warning not in shown]:
            shown.update(new)
            context.shell.banner.show_message(" ".join(new), "info")

    async def fill() -> None:
        # Whatever else comes to the front, a batch that acts and spends stays in sight.
        running = flat_button("Show the running batch", "A batch is running")
        running.clicked.connect(lambda: show_batch(context, store, batch_id, is_starting=True))
        context.shell.statusBar().addPermanentWidget(running)
        try:
            await fill_batch(
                host,
                tasks,
                batch_id,
                jobs=jobs,
                store_url=host.store_url,
                on_progress=show_progress,
            )
        finally:
            running.deleteLater()
            screen.note_end(batch_id)

    screen = show_batch(context, store, batch_id, is_starting=True)
    context.tasks.start(fill(), key=batch_id)


class RepeatDialog(QDialog):
    def __init__(self, context: WindowContext, what: str, expect: Expectation) -> None:
        super().__init__(context.shell)
        self.setWindowTitle("Run This Many Times")
        self.setMinimumWidth(520)
        self.times, self.jobs = number_box("Times", MAX_TIMES), number_box("At once", 32)
        self.times.setValue(_TIMES)
        self.jobs.setValue(_JOBS)
        self.text, self.url = (
            line_edit("Last page shows", "Any text"),
            line_edit("Last address has", "Any address"),
        )
        self.text.setText(expect.text or "")
        self.url.setText(expect.url or "")
        if expect.records or expect.output:
            what += " The records or the output that it had to give last time count again."
        about = label(
            f"{what}\n\nEach attempt has a clean browser. It may spend tokens and, if online, send data.",
            wrap=True,
        )
        fields = form(
            {
                "Times": self.times,
                "At once": self.jobs,
                "Last page shows": self.text,
                "Last address has": self.url,
            }
        )
        self.offline = offline_choice()
        commands = row(STRETCH, button("Cancel", self.reject), button("Run them", self.accept, primary=True))
        self.setLayout(column(about, fields, self.offline, commands, margin=theme.WIDE, gap=theme.WIDE))
