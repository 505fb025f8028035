import asyncio

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from webtools_gui.ui.options.dialog import OptionsDialog
from webtools_gui.ui.widgets.messages import EmptyState


async def test_a_slow_page_shows_progress_and_can_be_cancelled(window, site):
    async with window(site.page("<p>Here")) as person:
        person.qtbot.keyClick(person.type("Address", f"{site.url}/hang"), "\r")
        await asyncio.to_thread(site.wait_for, "/hang")
        assert person.shell.progress.maximum() == 0
        person.find_label("Working")

        await person.click("Cancel")
        assert "Cancelled" in person.steps[-1]
        assert person.shell.progress.maximum() != 0

        await person.go(site.page("<p>Still usable", "/next"))
        assert "Still usable" in person.context.page.content


async def test_errors_appear_in_place(window, site, tmp_path):
    (wrong := tmp_path / "wrong.json").write_text('[{"Type": "Fill"}]')
    async with window(f"{site.url}/missing") as person:
        person.find_label("HTTP 404")
        assert "Failed: HTTP 404" in person.steps[0]

        person.pick("File", "Open")
        await person.name_file(wrong)
        assert "Fill needs ElementIndex and Value" in person.shell.banner.text


async def test_options_are_checked_applied_and_remembered(window, site, tmp_path):
    async with window(site.page("<p>Here")) as person:
        person.pick("File", "Session Options")
        dialog = await person.dialog(OptionsDialog)
        person.type(person.find("Viewport width", QSpinBox, dialog), "900")
        person.type("Upload folder", str(tmp_path / "absent"), dialog)
        person.press("OK", dialog)
        assert "There is no folder" in dialog.problem.text

        person.type("Upload folder", "", dialog)
        await person.click("OK", dialog)
        assert (person.context.page.viewport, person.context.page.content.strip()) == ((900, 800), "Here")
    async with window() as person:
        assert person.context.workbench.options.viewport == (900, 800)


async def test_a_header_from_the_options_is_sent_and_its_value_is_not_saved(window, site):
    async with window(site.page("<p>Here")) as person:
        person.pick("File", "Session Options")
        dialog = await person.dialog(OptionsDialog)
        headers = person.find("Extra headers", QPlainTextEdit, dialog)
        headers.setPlainText("X-Key: tulip-9")
        person.press("OK", dialog)
        assert "ORIGIN=NAME: VALUE" in dialog.problem.text

        headers.setPlainText(f"{site.url}=X-Key: tulip-9\n")
        await person.click("OK", dialog)
        assert site.received("/")[-1].headers["X-Key"] == "tulip-9"
        await person.context.settings.until_written()
        assert "tulip" not in person.context.settings.path.read_text()
    async with window() as person:
        assert person.context.workbench.options.extra_headers[site.url]["X-Key"].startswith("{{secret:")


async def test_the_layout_and_the_theme_are_remembered(window):
    async with window() as person:
        person.context.show_live()
        person.pick("View/Panels", "Content")
        person.pick("View/Theme", "Dark")
    async with window() as person:
        person.context.show_live()
        assert [title for title, dock in person.shell.dock_area.docks.items() if dock.isHidden()] == [
            "Content"
        ]
        assert QApplication.palette().color(QPalette.ColorRole.Base).lightness() < 64

        person.pick("View/Theme", "Follow the System")
        person.pick("View", "Reset the Layout")
        assert person.shell.dock_area.docks["Content"].isVisible()
        assert QApplication.palette().color(QPalette.ColorRole.Base).lightness() > 192


async def test_the_empty_window_fits_1280_by_720_with_hints_and_accessible_names(window):
    async with window() as person:
        person.context.show_live()
        for title in person.shell.dock_area.tabs.titles:
            person.context.actions[f"tab.{title.lower()}"].trigger()
            await person.settle()
            assert person.shell.size().toTuple() == (1280, 720)
            for widget in person.shell.findChildren(QWidget):
                if not widget.isVisible() or not widget.focusPolicy().value:
                    continue
                if isinstance(widget, QLineEdit | QComboBox | QAbstractSpinBox | QAbstractItemView):
                    assert widget.accessibleName() or widget.parent().accessibleName(), widget
                elif isinstance(widget, QAbstractButton):
                    assert widget.accessibleName() or widget.text(), widget
            assert all(panel.hint for panel in person.shell.findChildren(EmptyState) if panel.isVisible())


async def test_a_pages_words_never_become_markup(window, site):
    page = site.page("<button>&lt;img src=x&gt;</button>", title="&lt;img src=x&gt;")
    async with window(page) as person:
        await person.click_box("img", double=True)
        labels = [label for label in person.shell.findChildren(QLabel) if "<img" in label.text()]
        assert {label.textFormat().name for label in labels} == {"PlainText"}
        assert not any("<img" in widget.toolTip() for widget in person.shell.findChildren(QWidget))
