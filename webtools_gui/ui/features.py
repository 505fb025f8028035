"""The window's features. Each is a module with `install(context)`, registered by its line in `FEATURES`."""

from webtools_gui.ui import appearance, export, fetching, jobs, opening, options, palette, status
from webtools_gui.ui.agent import panel as agent
from webtools_gui.ui.agent import records
from webtools_gui.ui.batches import starting as batches
from webtools_gui.ui.debug import demos
from webtools_gui.ui.debug.prompts import prompt
from webtools_gui.ui.debug.retrying import diff, fork
from webtools_gui.ui.debug.seeing import (
    activity,
    changes,
    chart,
    diagnosis,
    filmstrip,
    findings,
    marks,
    search,
)
from webtools_gui.ui.debug.stopping import breakpoints, pause
from webtools_gui.ui.help import menu as help_menu
from webtools_gui.ui.inspector import panel as inspector
from webtools_gui.ui.operations import panel as operations
from webtools_gui.ui.outside import panel as outside
from webtools_gui.ui.page import content, elements, navigation, screenshot
from webtools_gui.ui.programs import panel as programs
from webtools_gui.ui.runs import labelling, recent
from webtools_gui.ui.runs import panel as runs
from webtools_gui.ui.sequence import panel as sequence
from webtools_gui.ui.steps import panel as steps
from webtools_gui.ui.steps import past

# In the order of the docks and the menus' items. A feature may use the parts of those above it.
FEATURES = (
    opening.install,
    navigation.install,
    findings.install,
    steps.install,
    screenshot.install,
    content.install,
    elements.install,
    past.install,
    operations.install,
    agent.install,
    records.install,
    pause.install,
    breakpoints.install,
    labelling.install,
    diagnosis.install,
    prompt.install,
    diff.install,
    fork.install,
    filmstrip.install,
    marks.install,
    changes.install,
    activity.install,
    chart.install,
    search.install,
    palette.install,
    demos.install,
    sequence.install,
    inspector.install,
    export.install,
    outside.install,
    programs.install,
    runs.install,
    recent.install,
    batches.install,
    options.install,
    status.install,
    fetching.install,
    jobs.install,
    appearance.install,
    help_menu.install,
)
