import base64

import pytest
from PySide6.QtCore import QBuffer, QPointF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QComboBox, QTableView, QTextEdit

from tests.support.window import LEFT, cells
from webtools_gui.model.snapshot import Box, ContentFormat, Element, Snapshot
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.selection import Selection
from webtools_gui.ui.page import boxes
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.page.content import ContentPanel
from webtools_gui.ui.page.navigation import with_scheme
from webtools_gui.ui.page.paged_text import PART_LENGTH, PagedText, split
from webtools_gui.ui.page.screenshot import ScreenshotPanel

RED = QColor("red")


def red_patch(canvas):
    """The corners of what is red in the painted widget."""
    image = canvas.viewport().grab().toImage()
    points = [
        (x, y) for x in range(image.width()) for y in range(image.height()) if image.pixelColor(x, y) == RED
    ]
    return *min(points), *max(points)


@pytest.mark.parametrize(("ratio", "zoom"), [(1, None), (2, None), (1, 2.5), (3, 0.7)])
def test_a_box_lies_on_its_element_at_any_zoom_and_pixel_ratio(qtbot, ratio, zoom):
    box = Box(500, 420, 60, 30)
    picture, file = QImage(QSize(800, 600) * ratio, QImage.Format.Format_RGB32), QBuffer()
    picture.fill(QColor("white"))
    with QPainter(picture) as painter:
        painter.fillRect(boxes.scaled(box, ratio), RED)
    picture.save(file, "PNG")
    elements = (Element(index=1, tag="a", box=Box(0, 900, 9, 9)), Element(index=2, tag="button", box=box))
    screenshot = base64.b64encode(file.data().data()).decode()
    selection = Selection(None)
    qtbot.addWidget(canvas := Canvas(selection))
    canvas.resize(320, 240)
    canvas.show()
    canvas.show_snapshot(Snapshot(screenshot=screenshot, viewport=(800, 600), elements=elements))
    canvas.show_boxes(False)
    canvas.set_zoom(zoom)
    selection.select(2)  # It scrolls into sight.
    selection.select(None)

    rect = canvas.rect_of(2)
    assert red_patch(canvas) == pytest.approx((rect.left(), rect.top(), rect.right(), rect.bottom()), abs=3)
    assert canvas.index_at(QPointF(rect.center())) == 2
    assert canvas.rect_of(1) is None


def test_selecting_an_element_recolours_its_number_and_covers_no_other(qtbot):
    picture, file = QImage(300, 200, QImage.Format.Format_RGB32), QBuffer()
    picture.fill(QColor("white"))
    picture.save(file, "PNG")
    elements = tuple(Element(index=n, tag="button", box=Box(100, 40 * n, 80, 38)) for n in (1, 2))
    screenshot = base64.b64encode(file.data().data()).decode()
    qtbot.addWidget(canvas := Canvas(selection := Selection(None)))
    canvas.resize(400, 300)
    canvas.show()
    canvas.show_snapshot(Snapshot(screenshot=screenshot, viewport=(300, 200), elements=elements))
    canvas.set_zoom(1)
    selection.select(2)

    image, shift = canvas.viewport().grab().toImage(), canvas.from_page(0, 0).toPoint()
    places = boxes.place_numbers(
        {e.index: boxes.scaled(e.box, 1) for e in elements}, {1: "1", 2: "2"}, picture.rect()
    )
    colours = [image.pixelColor(places[n].topLeft() + shift) for n in (1, 2)]
    assert colours == [boxes.colour_of(elements[0]), theme.BOX_SELECTED]


def test_numbers_on_a_dense_page_never_cover_one_another(qapp):
    rects = {n + 1: boxes.scaled(Box(n % 12 * 100, n // 12 * 20, 90, 18), 0.5) for n in range(480)}
    bounds = boxes.scaled(Box(0, 0, 1280, 800), 0.5)

    places = list(boxes.place_numbers(rects, {n: str(n) for n in rects}, bounds).values())

    assert len(places) > 400
    assert not any(one.intersects(other) for n, one in enumerate(places) for other in places[:n])


def test_in_a_small_picture_a_number_covers_no_words(qapp):
    picture = QImage(200, 100, QImage.Format.Format_RGB32)
    picture.fill(0xFFFFFF)
    for x in range(0, 200, 3):
        for y in range(50):  # Writing above the element.
            picture.setPixel(x, y, 0)
    rects = {1: boxes.scaled(Box(80, 50, 40, 12), 1), 2: boxes.scaled(Box(80, 20, 40, 12), 1)}
    places = boxes.place_numbers(rects, {1: "3230", 2: "3231"}, picture.rect(), picture)
    assert list(places) == [1] and places[1].top() >= 50


async def test_pointing_in_one_panel_marks_the_element_in_the_others(window, site):
    page = (
        "<div style='height: 1000px'></div><button>One</button> <button>Two</button> <button>Three</button>"
    )
    async with window(site.page(page)) as person:
        await person.click("Scroll Down")
        await person.click("Click form")
        table, picker = person.find("Elements", QTableView), person.find("Element", QComboBox)
        canvas, selection = person.context.part(ScreenshotPanel).canvas, person.context.selection

        await person.click_box("Two")
        assert (table.currentIndex().row(), picker.currentText()) == (1, '[2] button: "Two"')

        before = canvas.viewport().grab().toImage()
        await person.click_row(table, 2)
        assert picker.currentText() == '[3] button: "Three"'
        assert canvas.viewport().grab().toImage() != before

        await person.choose("Element", "One")
        assert (table.currentIndex().row(), selection.selected) == (0, 1)

        person.qtbot.mouseMove(canvas.viewport(), canvas.rect_of(3).center())
        assert selection.hovered == 3
        assert table.model().index(2, 1).data(Qt.ItemDataRole.BackgroundRole) is not None

        person.qtbot.keyClick(canvas, Qt.Key.Key_Right)
        assert selection.selected == 2
        person.qtbot.mouseClick(canvas.viewport(), LEFT, pos=canvas.viewport().rect().topLeft())
        assert not table.selectedIndexes()


async def test_content_has_three_formats_source_and_tokens_and_elements_have_a_filter(window, site):
    async with window(site.page("<h1>Ferns</h1><a href=/a>Lady fern</a> <a href=/b>Moss</a>")) as person:
        view = person.find("Content", QTextEdit)
        assert view.toPlainText() == "Ferns\nLady fern Moss"
        person.find_label(" tokens")
        await person.click("Show source")
        assert f"[Moss]({site.url}/b)" in view.toPlainText()
        await person.choose("Content format", "HTML")
        await person.settle()
        assert "<h1>Ferns</h1>" in view.toPlainText()
        await person.choose("Content format", "Plain text")
        await person.settle()
        assert view.toPlainText().split() == ["Ferns", "Lady", "fern", "Moss"]

        table = person.find("Elements", QTableView)
        await person.enter("Filter elements", "MOSS")
        assert cells(table) == [["2", 'a: "Moss" → /b']]
        await person.enter("Filter elements", "oak")
        person.find_label("No element matches")


async def test_find_goes_through_every_part_of_a_long_page(window, site):
    lines = [f"<p>Line {n} of the list{' with a Needle' if n in (5, 2500) else ''}</p>" for n in range(3000)]
    async with window(site.page("".join(lines))) as person:
        panel = person.context.part(ContentPanel)
        person.type("Find in content", "needle")
        await person.settle()
        assert (panel.found.text(), panel.part) == ("1/2", 0)

        await person.click("Next match")

        (mark,) = marks = panel.view.extraSelections()
        assert (panel.found.text(), mark.cursor.selectedText(), len(marks)) == ("2/2", "Needle", 1)
        assert mark.cursor.block().text().startswith("Line 2500 ")
        assert len(panel.view.toPlainText()) <= PART_LENGTH


@pytest.mark.parametrize(
    ("format", "content"),
    [
        (ContentFormat.MARKDOWN, "![fern](file:///fern.png) <img src=fern.png> [fern](javascript:go())"),
        (ContentFormat.PLAIN_TEXT, "<img src=fern.png> fern"),
        (
            ContentFormat.HTML,
            "<link rel=stylesheet href=a.css><style>p { background: url(a.png) }</style><script>go()</script>"
            "<table background=a.png><tr><td style='background-image: url(a.png)'><img src=a.png>fern",
        ),
    ],
)
def test_rendered_content_holds_nothing_that_loads(qtbot, format, content):
    markup = PagedText.of(Snapshot(content=content, format=format), format).rendered(0)
    qtbot.addWidget(view := QTextEdit())
    view.setHtml(markup)

    assert "fern" in view.toPlainText()
    assert not any(each.isImageFormat() for each in view.document().allFormats())
    assert not any(word in markup for word in ("a.png", "a.css", "href", "<script"))


@pytest.mark.parametrize("format", ContentFormat)
@pytest.mark.parametrize("unit", ["x", "<p>word</p>", "word\n\n"])
def test_parts_are_bounded_and_lose_nothing(format, unit):
    parts = split(text := unit * 50_000, format)
    assert "".join(parts) == text
    assert max(map(len, parts)) <= PART_LENGTH


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (" example.com/a ", "https://example.com/a"),
        ("example.com:8443", "https://example.com:8443"),
        ("localhost:8000/a", "http://localhost:8000/a"),
        ("127.0.0.1", "http://127.0.0.1"),
        ("HTTP://example.com", "HTTP://example.com"),
        ("about:blank", "about:blank"),
        ("/pricing", "/pricing"),
    ],
)
def test_a_bare_host_gets_a_scheme(typed, address):
    assert with_scheme(typed) == address


async def test_a_narrow_table_keeps_its_words_whole(window, site):
    async with window(site.page("<table><tr>" + "<th>Plan" * 9 + "<tr>" + "<td>Seedling" * 9)) as person:
        document = person.context.part(ContentPanel).view.document()
        cell = document.find("Seedling").block()
        document.documentLayout().blockBoundingRect(cell)
        assert cell.layout().lineCount() == 1
