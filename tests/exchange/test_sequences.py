import json

import pytest

import webtools_gui as w
from tests.support.files import SAMPLES, sample, sequence, target
from webtools_gui.exchange.opening import open_file
from webtools_gui.exchange.reading import MAX_JSON_BYTES
from webtools_gui.exchange.sequences import dump_sequence, parse_sequence, save_sequence, sequence_of
from webtools_gui.model.run import PageRef

CLEAN = (SAMPLES / "sequence-1.json").read_text(encoding="utf-8")
BACK = w.Act(operation=w.BrowserOperation(type="Back"))


def respelled(data, spell):
    if isinstance(data, list):
        return [respelled(item, spell) for item in data]
    if not isinstance(data, dict):
        return data
    return {
        spell(key): value if key == "Parameters" else respelled(value, spell) for key, value in data.items()
    }


def steps_of(*turns):
    """Each turn is a decision, the path after it, and its status."""
    steps, page = [], PageRef(url="http://shop.test/a/", content="", snapshot="")
    for number, (decision, path, status) in enumerate(turns, 1):
        before, page = page, page.model_copy(update={"url": f"http://shop.test{path}"})
        outcome = status and w.Outcome(status=status)
        steps.append(
            w.Step(
                number=number, source="rules", decision=decision, before=before, after=page, outcome=outcome
            )
        )
    return steps


def described(steps, start_url=None):
    return [step.describe() for step in sequence_of(w.Run(id="r", start_url=start_url), steps).steps]


def test_the_first_format_still_opens_and_is_written_the_same():
    read = parse_sequence(CLEAN)
    assert (read.title, read.viewport, read.parameters, read.secrets) == (
        "Order a birch",
        (1280, 800),
        ["email"],
        ["PASSWORD"],
    )
    assert [number for number, _ in read.enabled] == [1, 2, 3, 5, 6]
    assert read.steps[2].operation.target.locators[0].within.has.value == "Birch"
    assert json.loads(dump_sequence(read)) == sample("sequence-1.json")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\n" + CLEAN.replace("\n", "\n\n"),
        json.dumps(respelled(json.loads(CLEAN), str.upper)).replace("FillForm", "fill_form"),
        json.dumps(respelled(json.loads(CLEAN), str.lower)).replace("Extract", "EXTRACT"),
        CLEAN.replace('"input"', '"INPUT"').replace('"Type": "password"', '"Type": "Password"'),
    ],
    ids=["bom", "utf-16", "crlf", "cr", "blank lines", "upper", "lower", "keywords"],
)
def test_how_a_file_was_saved_changes_nothing(saved):
    assert parse_sequence(saved) == parse_sequence(CLEAN)


def test_a_bare_list_and_json_lines_open():
    operations = sample("sequence-1.json")["Operations"]
    lines = "\r\n\r\n".join(json.dumps(operation) for operation in operations)
    assert (
        parse_sequence(lines).steps
        == parse_sequence(json.dumps(operations)).steps
        == parse_sequence(CLEAN).steps
    )
    assert parse_sequence(json.dumps(operations[0])).steps == parse_sequence(CLEAN).steps[:1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '[{"Type": "Back"}, {"Type": "Fill", "ElementIndex": 1}]',
            r"Operation 2 \(Fill\): Fill needs Value",
        ),
        ('[{"Type": "Click", "ElementIndex": "x"}]', r"Operation 1 \(Click\): ElementIndex: "),
        ('[{"Type": "Clack"}]', r"Operation 1 \(Clack\): Type: "),
        ('[{"Type": "Back", "Disabled": "perhaps"}]', r"Operation 1 \(Back\): Disabled: "),
        ('[{"Type": "Extract", "Value": "x"}]', r"Operation 1 \(Extract\): Value: "),
        ("[3]", "Operation 1 must be an object"),
        ('[{"Type": "Back", "Type": "Click"}]', '"Type" is given twice'),
        ('{"Version": 4, "Steps": {}}', "version 4, newer"),
        ('{"Version": "new", "Operations": []}', "Version must be a whole number"),
        ('{"name": "x"}', "no Operations"),
        ('{"Type": "Back"}\n{"Type": ', "line 2, column 10"),
        (" \n", "empty"),
        ('[{"Type": "Back"},\n]', "a comma too many before the bracket at line 2"),
        ("// Mine\n[]", "allows no comments"),
        ("```json\n[]\n```", "Markdown fence"),
        ("[" * 100_000, "nested too deeply"),
        (json.dumps([{}] * 100_001), "limit is 100,000 steps"),
        (b'["\xe9"]', "not text in UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_a_wrong_file_is_refused_with_its_cause(tmp_path, text, message):
    (path := tmp_path / "wrong.json").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(w.FileFormatError, match=rf"wrong\.json: .*{message}"):
        await open_file(path)


async def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(MAX_JSON_BYTES + 1)
    with pytest.raises(w.FileFormatError, match="limit is 128 MB"):
        await open_file(tmp_path / "huge.json")


def test_a_failed_save_names_the_file(tmp_path):
    with pytest.raises(w.FileFormatError, match=r"Cannot write .*absent"):
        save_sequence(parse_sequence(CLEAN), tmp_path / "absent" / "s.json")


def test_a_password_written_by_hand_is_not_saved():
    field = target("Key", "textbox", Type="password")
    saved = dump_sequence(
        sequence(
            {"Type": "Fill", "Value": "p@ss word", "Target": field, "Reason": "Type p@ss word"},
            {
                "Type": "FillForm",
                "Fields": [{"Value": "ab", "Target": field}, {"Value": "ab", "ElementIndex": 1}],
            },
            {"Type": "Fill", "Value": "{{key}}", "Target": field},
            {"Type": "Fill", "Value": "{{secret:PASSWORD}}", "Target": field},
            {"Type": "Navigate", "Value": "http://shop.test/?key=p%40ss+word"},
            Parameters={"key": "third one"},
        )
    )
    read = parse_sequence(saved)
    assert [value for step in read.bind() for value in step.values] == [
        "{{secret:PASSWORD_2}}",
        "{{secret:PASSWORD_3}}",
        "ab",
        "{{secret:PASSWORD_4}}",
        "{{secret:PASSWORD}}",
        "http://shop.test/?key={{secret:PASSWORD_2}}",
    ]
    assert read.steps[0].reason == "Type {{secret:PASSWORD_2}}"


def test_a_runs_sequence_begins_with_its_first_page_and_holds_what_worked():
    steps = steps_of(
        (w.Act(operation=w.BrowserOperation(type="ScrollDown")), "/a/", "done"),
        (w.Follow(url="b"), "/a/b", "done"),
        (w.Follow(url="c"), "/a/b", "skipped"),
        (w.Act(operation=w.BrowserOperation(type="Click", element_index=99)), "/a/b", "failed"),
        (w.Stop(), "/a/b", "done"),
        (BACK, "/a/b", None),
    )
    rest = ["ScrollDown", "Navigate http://shop.test/a/b"]
    assert described(steps, "http://shop.test/start") == ["Navigate http://shop.test/start", *rest]
    assert described(steps) == ["Navigate http://shop.test/a/", *rest]


def test_the_back_that_leaves_a_failed_page_is_dropped_with_it():
    steps = steps_of(
        (w.Follow(url="/b"), "/b", "done"),
        (w.Follow(url="/missing"), "/missing", "failed"),
        (BACK, "/b", "done"),
        (BACK, "/a/", "done"),
    )
    assert described(steps, "/a/") == ["Navigate /a/", "Navigate http://shop.test/b", "Back"]


def test_braces_that_a_run_typed_do_not_become_parameters():
    typed = w.Act(operation=w.BrowserOperation(type="Fill", element_index=1, value="Hi {{name}}"))
    made = parse_sequence(dump_sequence(sequence_of(w.Run(id="r"), steps_of((typed, "/a/", "done")))))
    assert made.bind()[-1].operation.value == "Hi {{name}}"


def test_a_file_takes_version_3_for_anything_that_version_2_lacks():
    third = json.loads((SAMPLES / "sequence-3.json").read_text(encoding="utf-8"))
    assert json.loads(dump_sequence(parse_sequence(json.dumps(third)))) == third
    headers = [{key: third[key], "Operations": []} for key in ("Emulation", "Warnings")]
    for part in (*headers, *third["Operations"][1:]):
        assert json.loads(dump_sequence(parse_sequence(json.dumps(part))))["Version"] == 3, part


def test_a_file_takes_version_2_only_if_it_needs_it():
    second = (SAMPLES / "sequence-2.json").read_text(encoding="utf-8")
    assert json.loads(dump_sequence(parse_sequence(second))) == json.loads(second)
    plain = '{"Type": "Click", "ElementIndex": 1, "Button": "left", "Clicks": 1, "Modifiers": []}'
    assert json.loads(dump_sequence(parse_sequence(plain))) == {
        "Version": 1,
        "Operations": [{"Type": "Click", "ElementIndex": 1}],
    }
