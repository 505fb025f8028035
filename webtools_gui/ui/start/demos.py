"""The Demo menu: agents that go wrong in the demo shop, really run, for the person to fix."""

from functools import partial

from webtools_gui.demo.scenarios import SCENARIOS, Scenario
from webtools_gui.ui.core.actions import UserAction
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.diagnosis.panel import DiagnosisPanel
from webtools_gui.ui.programs.launching import launch
from webtools_gui.ui.start.opening import StartScreen


def install(context: WindowContext) -> None:
    for scenario in SCENARIOS:
        start = partial(_start, context, scenario)
        context.actions.add(UserAction(f"demo.{scenario.id}", scenario.title, start, "Demo", icon="bug"))
        context.actions[f"demo.{scenario.id}"].setToolTip(f"Its goal: {scenario.goal}")
    own = partial(launch, context, ["--demo"])
    context.actions.add(
        UserAction(
            "demo.program", "A Playwright program that picks a wrong name", own, "Demo", icon="terminal"
        )
    )


def _start(context: WindowContext, scenario: Scenario) -> None:
    async def run() -> None:
        url = context.part(StartScreen).demo_url() + scenario.path
        await workbench.start_agent(scenario.goal, scenario.brain, url=url)
        if workbench.brain:
            await workbench.run()

    workbench = context.own_workbench
    context.show_own_session()
    context.shell.reveal(context.part(DiagnosisPanel))
    context.command(run())
