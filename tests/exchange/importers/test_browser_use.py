import base64
import json
import os
import struct

import pytest

import webtools_gui as w
from tests.support.files import SAMPLES
from webtools_gui.exchange.exporters import FORMATS
from webtools_gui.exchange.exporting import export_file
from webtools_gui.exchange.importers.browser_use import read_browser_use_history
from webtools_gui.exchange.opening import FileKind, open_file
from webtools_gui.stores.blobs import load_page

PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 640, 480)).decode()
FIELD = {
    "tag_name": "input",
    "xpath": "html/body/input",
    "attributes": {"name": "q"},
    "css_selector": "input",
}


def older_step(*actions, url="about:blank", results=None, **state):
    return {
        "model_output": {"current_state": {"next_goal": "Look it up"}, "action": list(actions)},
        "result": results or [{}] * len(actions),
        "state": {"url": url, "interacted_element": [FIELD] * len(actions), **state},
    }


async def test_a_history_is_a_run_with_the_models_reasons():
    opened = await open_file(SAMPLES / "browser-use.json")
    steps = await opened.reader.load_steps(opened.run_id)
    assert opened.kind is FileKind.BROWSER_USE
    assert [step.outcome.status for step in steps] == ["done"] * 3 + [
        "failed",
        "skipped",
        "done",
        "skipped",
        "done",
    ]
    assert steps[0].decision.reason == "Fill in the form, with the password {{secret:PASSWORD}}"
    assert (steps[5].after.url, steps[7].decision.reason) == ("http://cafe.test/order", "The order is placed")
    assert (await opened.reader.load_run(opened.run_id)).stop_reason == "stopped"


async def test_its_sequence_begins_at_the_first_page_and_reports_what_it_lacks():
    opened = await open_file(SAMPLES / "browser-use.json")
    assert [step.describe() for step in (await opened.sequence()).bind()] == [
        "Navigate http://cafe.test/",
        'Fill "Prénom" with "Zoë {{x}}"',
        'Select "size" with "Large"',
        'Fill "#password" with "open sesame"',
        'Click "Order"',
    ]
    assert [warning.partition(" was left out")[0] for warning in opened.warnings] == [
        "Step 4 (step 2 of the file)",
        "Step 5 (wait; step 3 of the file)",
        "Step 7 (go_back; step 3 of the file)",
    ]


async def test_its_password_is_in_no_export():
    for name in FORMATS:
        text = (await export_file(SAMPLES / "browser-use.json", name)).text
        assert "order" in text.lower()
        assert "sesame" not in text


async def test_the_older_spelling_opens_too():
    tabs = [{"page_id": 0, "url": "http://a.test/"}, {"page_id": 1, "url": "http://b.test/"}]
    history = [
        older_step(
            {"search_google": {"query": "a&b c"}}, {"go_to_url": {"url": "http://a.test/"}}, screenshot=PNG
        ),
        older_step(
            {"done": None, "input_text": {"index": 0, "text": "<secret>x-user</secret>"}},
            {"click_element_by_index": {"index": 1}},
            results=[{}, {"extracted_content": "Something new appeared after action 1 / 2"}],
        ),
        older_step(
            {"send_keys": {"keys": "ctrl+a Enter"}},
            {"scroll_up": {}},
            {"switch_tab": {"page_id": 1}},
            tabs=tabs,
        ),
        older_step({"extract_content": {"goal": "prices"}}, results=[{"extracted_content": "$9"}]),
    ]
    imported, sequence, warnings = read_browser_use_history({"history": history}, "old")
    assert [step.describe() for step in sequence.steps] == [
        "Navigate https://www.google.com/search?q=a%26b+c",
        "Navigate http://a.test/",
        'Fill "q" with "{{secret:X_USER}}"',
        'Press "Control+a"',
        'Press "Enter"',
        'ScrollUp "q"',
        'SwitchTab "http://b.test/"',
        "Extract",
    ]
    assert sequence.steps[2].operation.target.locators[0].value == "/html/body/input[1]"
    assert len(warnings) == 2
    assert imported.steps[-1].outcome.records == ({"content": "$9"},)
    first = await load_page(imported, "old", imported.steps[0].before)
    assert (first.screenshot, first.viewport) == (PNG, (640, 480))


def test_another_programs_history_is_refused():
    with pytest.raises(w.FileFormatError, match="not browser-use's"):
        read_browser_use_history({"history": [{"role": "user", "content": "Hello"}]}, "chat")


def test_tabs_points_drags_and_typed_keys_are_operations():
    tabs = [{"page_id": 1, "url": "http://b.test/"}]
    drag = {"element_source": "#card", "element_target": "//ul", "element_target_offset": {"x": 1, "y": 2}}
    history = [
        older_step(
            {"open_tab": {"url": "http://b.test/"}}, {"drag_drop": drag}, {"send_keys": {"keys": "ls -l"}}
        ),
        older_step({"click": {"coordinate_x": 4, "coordinate_y": 9}}, interacted_element=[None]),
        older_step({"close_tab": {"page_id": 1}}, tabs=tabs),
    ]
    _, sequence, warnings = read_browser_use_history({"history": history}, "old")
    assert [step.describe() for step in sequence.steps] == [
        "NewTab http://b.test/",
        'Drag "#card" to "//ul" at (1, 2) on it',
        'Type "ls -l"',
        "Click (4, 9)",
        'CloseTab "http://b.test/"',
    ]
    assert (sequence.steps[1].operation.to.offset, warnings) == ((1, 2), [])


async def test_an_action_has_one_number_and_a_history_with_no_times_has_its_files(tmp_path):
    history = [
        older_step({"wait": {"seconds": 3}}, {"go_back": {}}, url="http://a.test/"),
        older_step({"wait": {}}, {"extract_content": {"goal": "prices"}}),
    ]
    (path := tmp_path / "history.json").write_text(json.dumps({"history": history}))
    os.utime(path, (1.7e9, 1.7e9))
    problems = [problem.message for problem in (await export_file(path, "pytest")).problems]
    assert [message.partition(")")[0] for message in problems[-2:]] == [
        "Step 4 (extract_content; step 2 of the file",
        "Step 4 (Extract; step 2 of the file",
    ]
    report = (await export_file(path, "html")).text
    assert all(words in report for words in ("3. wait", "4. Extract", "Step 2 of the file", "2023"))
