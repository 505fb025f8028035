"""The window's features. Each is a module with `install(context)`, registered by its line in `FEATURES`."""

from webtools_gui.ui.activity import panel as activity_panel
from webtools_gui.ui.agent import panel as agent_panel
from webtools_gui.ui.agent import records
from webtools_gui.ui.batches import starting as batches_starting
from webtools_gui.ui.chart import panel as chart_panel
from webtools_gui.ui.diagnosis import findings
from webtools_gui.ui.diagnosis import panel as diagnosis_panel
from webtools_gui.ui.diff import screen as diff_screen
from webtools_gui.ui.export import panel as export_panel
from webtools_gui.ui.external_agents import panel as external_agents_panel
from webtools_gui.ui.fork import commands as fork_commands
from webtools_gui.ui.help import menu as help_menu
from webtools_gui.ui.inspector import panel as inspector_panel
from webtools_gui.ui.operations import panel as operations_panel
from webtools_gui.ui.options import dialog as options_dialog
from webtools_gui.ui.page import changes, content, elements, marks, navigation, screenshot
from webtools_gui.ui.pause import bar as pause_bar
from webtools_gui.ui.pause import breakpoints
from webtools_gui.ui.programs import commands as programs_commands
from webtools_gui.ui.programs import panel as programs_panel
from webtools_gui.ui.prompt import panel as prompt_panel
from webtools_gui.ui.runs import labelling, members, recent
from webtools_gui.ui.runs import panel as runs_panel
from webtools_gui.ui.search import panel as search_panel
from webtools_gui.ui.sequence import panel as sequence_panel
from webtools_gui.ui.shell import command_palette, status_bar, view_menu, workspaces
from webtools_gui.ui.start import browser_install, demos, opening
from webtools_gui.ui.steps import filmstrip, past
from webtools_gui.ui.steps import panel as steps_panel
from webtools_gui.ui.turns import panels as turns_panels
from webtools_gui.ui.turns import shown as turns_shown

# In the order of the docks and the menus' items. A feature may use the parts of those above it.
FEATURES = (
    opening.install,
    programs_commands.install,
    navigation.install,
    findings.install,
    turns_shown.install,
    steps_panel.install,
    screenshot.install,
    content.install,
    elements.install,
    turns_panels.install,
    past.install,
    operations_panel.install,
    agent_panel.install,
    records.install,
    pause_bar.install,
    breakpoints.install,
    labelling.install,
    members.install,
    diagnosis_panel.install,
    prompt_panel.install,
    diff_screen.install,
    fork_commands.install,
    filmstrip.install,
    marks.install,
    changes.install,
    activity_panel.install,
    chart_panel.install,
    search_panel.install,
    command_palette.install,
    demos.install,
    sequence_panel.install,
    inspector_panel.install,
    export_panel.install,
    external_agents_panel.install,
    programs_panel.install,
    runs_panel.install,
    recent.install,
    batches_starting.install,
    options_dialog.install,
    status_bar.install,
    browser_install.install,
    workspaces.install,
    view_menu.install,
    help_menu.install,
)
