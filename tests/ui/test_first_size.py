from webtools_gui.ui.core.settings import Settings
from webtools_gui.ui.shell.shell import Shell


async def test_the_first_window_leaves_room_for_its_title_bar(qtbot):
    shell = Shell(Settings())
    qtbot.addWidget(shell)
    assert shell.height() + 30 <= shell.screen().availableSize().height()
