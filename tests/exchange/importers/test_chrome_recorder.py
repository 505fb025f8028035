import pytest

import webtools_gui as w
from tests.support.files import SAMPLES
from webtools_gui.exchange.importers.chrome_recorder import read_chrome_recording
from webtools_gui.exchange.opening import FileKind, open_file
from webtools_gui.exchange.sequences import dump_sequence


def imported(*steps):
    sequence, warnings = read_chrome_recording({"title": "", "steps": list(steps)})
    return [step.operation for step in sequence.steps], warnings


async def test_a_recording_becomes_a_sequence():
    opened = await open_file(SAMPLES / "chrome-recorder.json")
    sequence = await opened.sequence()
    assert (opened.kind, sequence.title, sequence.viewport) == (
        FileKind.CHROME_RECORDER,
        "Café order",
        (900, 600),
    )
    assert [step.describe() for step in sequence.bind()] == [
        "Navigate http://cafe.test/",
        'Click "Prénom"',
        'Fill "Prénom" with "Zoë {{x}}"',
        'Press "Shift+Tab"',
        'Fill "#size" with "l"',
        'Fill "#password" with "open sesame"',
        'Click "Order"',
        'WaitFor "h1"',
    ]
    assert sequence.steps[-2].effects == ("Navigated",)
    assert sequence.steps[-1].operation.timeout_ms == 8000
    assert opened.warnings == ("Step 12 (waitForExpression) was left out: it is code, which is never run",)
    assert "sesame" not in dump_sequence(sequence)


@pytest.mark.parametrize(
    "step",
    [
        {"type": "close"},
        {"type": "customStep", "name": "x"},
        {"type": "emulateNetworkConditions", "latency": 1},
        {"type": "click", "selectors": [[]]},
        {"type": "waitForElement", "selectors": ["aria/Gone"], "visible": False},
        {"type": "scroll", "x": 300},
    ],
    ids=str,
)
def test_a_step_with_no_counterpart_is_reported(step):
    operations, [warning] = imported(step)
    assert not operations
    assert warning.startswith(f"Step 1 ({step['type']}) was left out")


def test_chains_frames_and_tabs_are_kept():
    chain = ["my-card", 'aria/Buy [now][role="button"]']
    (switch, click, back, _), _ = imported(
        {"type": "click", "target": "http://cafe.test/pop", "frame": [1, 0], "selectors": [chain]},
        {"TYPE": "KeyDown", "Key": " "},
    )
    assert (switch.value, back.value) == ("http://cafe.test/pop", "1")
    assert click.target.frames == (":nth-match(iframe, 2)", ":nth-match(iframe, 1)")
    locator = click.target.locators[0]
    assert (locator.value, locator.name, locator.within.value) == ("button", "Buy [now]", "my-card")


def test_positions_become_whole_screens():
    viewport = {"type": "setViewport", "width": 500, "height": 500}
    operations, warnings = imported(viewport, {"type": "scroll", "y": 900}, {"type": "scroll", "y": 500})
    assert [operation.type for operation in operations] == ["ScrollDown", "ScrollDown", "ScrollUp"]
    assert warnings == ["Step 2 (scroll) scrolls by whole screens, not to the exact position"]


def test_a_wrong_step_is_named_with_its_field():
    with pytest.raises(w.FileFormatError, match="Step 2: selectors"):
        imported({"type": "close"}, {"type": "click", "selectors": 3})


def test_buttons_counts_held_keys_offsets_and_closed_tabs_are_kept():
    offset = {"offsetX": 30, "offsetY": 40.5}
    operations, warnings = imported(
        {"type": "doubleClick", "selectors": ["#pad"], **offset},
        {"type": "keyDown", "key": "Shift"},
        {"type": "click", "selectors": ["aria/Row", "li"], "button": "secondary", **offset},
        {"type": "close", "target": "http://cafe.test/pop"},
        {"type": "click", "selectors": ["a"], "button": "forward"},
    )
    assert [each.describe() for each in operations] == [
        'Click "#pad" at (30, 40) on it (2 clicks)',
        'Click "Row" (right button, Shift)',
        'SwitchTab "http://cafe.test/pop"',
        "CloseTab",
        "Forward",
    ]
    assert ([each.offset for each in operations[:2]], warnings) == ([(30, 40.5), None], [])


def test_a_device_a_box_a_long_press_and_an_absence_are_kept():
    steps = [
        {"type": "setViewport", "width": 390, "height": 700, "isMobile": True, "deviceScaleFactor": 3},
        {"type": "change", "selectors": ['aria/Gift[role="checkbox"]'], "value": "true"},
        {"type": "setViewport", "width": 700, "height": 390},
        {"type": "click", "selectors": ["aria/Menu"], "duration": 612.5},
        {"type": "waitForElement", "selectors": ["#spinner"], "visible": False},
    ]
    made, warnings = read_chrome_recording({"steps": steps})
    assert (made.emulation.options, warnings) == ({"is_mobile": True, "device_scale_factor": 3}, [])
    assert [step.describe() for step in made.steps] == [
        'Check "Gift"',
        "Resize to 700 by 390",
        'Click "Menu" (held 612 ms)',
        'Expect "#spinner" (hidden)',
    ]
