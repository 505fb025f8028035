import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webtools_gui import BrowserOperation, WebToolsError
from webtools_gui.exchange.sequences import parse_sequence
from webtools_gui.model.sequence import Sequence, SequenceStep
from webtools_gui.sequencer.drafts import Autosave
from webtools_gui.sequencer.editor import SequenceEditor


def fill(value, index=1):
    return SequenceStep.literal(BrowserOperation(type="Fill", element_index=index, value=value))


def editor_of(values):
    return SequenceEditor(Sequence(steps=tuple(map(fill, values))))


def spelled(editor):
    return "".join(
        step.values[0].upper() if step.disabled else step.values[0] for step in editor.sequence.steps
    )


EDITS = {
    "axbcd": lambda editor: editor.insert(fill("x"), at=1),
    "abcdx": lambda editor: editor.insert(fill("x")),
    "abxd": lambda editor: editor.edit(2, fill("x")),
    "bcad": lambda editor: editor.move([0], 3),
    "bdac": lambda editor: editor.move([3, 1], 0),
    "cdab": lambda editor: editor.move([0, 1], 4),
    "aBcD": lambda editor: editor.set_disabled([1, 3]),
    "abcacd": lambda editor: editor.duplicate([0, 2]),
    "bd": lambda editor: editor.delete([0, 2]),
}


@pytest.mark.parametrize("result", EDITS)
def test_each_edit_is_one_step_of_undo(result):
    editor, seen = editor_of("abcd"), []
    editor.subscribe(lambda: seen.append((spelled(editor), editor.modified)))
    EDITS[result](editor)
    editor.undo()
    assert not editor.can_undo
    editor.redo()
    assert seen == [(result, True), ("abcd", False), (result, True)]


@given(st.lists(st.sampled_from(sorted(EDITS)), max_size=8))
def test_undo_and_redo_walk_any_history(names):
    editor = editor_of("abcdefghijklmnopqrst")
    first = editor.sequence
    for name in names:
        EDITS[name](editor)
    last = editor.sequence
    while editor.can_undo:
        editor.undo()
    assert editor.sequence == first
    while editor.can_redo:
        editor.redo()
    assert editor.sequence == last


def test_an_edit_ends_what_could_be_redone():
    editor = editor_of("ab")
    editor.delete([0])
    editor.undo()
    editor.delete([1])
    assert not editor.can_redo


def test_typing_into_one_field_is_one_fill():
    editor = SequenceEditor()
    for step in (fill("a"), fill("ab"), fill("x", index=2), fill("abc")):
        editor.record(step)
    assert [step.values for step in editor.sequence.steps] == [["ab"], ["x"], ["abc"]]


def test_a_parameter_keeps_its_value_as_the_default():
    fields = [{"ElementIndex": 1, "Value": "same"}, {"ElementIndex": 2, "Value": "{{braces}}"}]
    form = SequenceStep.literal(BrowserOperation(type="FillForm", fields=fields))
    editor = SequenceEditor(Sequence(steps=(form,)))
    editor.make_parameter(0, "note", field=1)
    assert editor.sequence.steps[0].values == ["same", "{{note}}"]
    assert editor.sequence.bind()[0].values == ["same", "{{braces}}"]
    assert editor.sequence.bind({"note": "new"})[0].values == ["same", "new"]


@pytest.mark.parametrize(
    ("position", "name", "cause"), [(1, "two words", "name"), (1, "city", "already a"), (2, "pw", "secret")]
)
def test_a_parameter_that_would_lose_something_is_refused(position, name, cause):
    editor = editor_of(["Oslo", "Rome", "{{secret:PASSWORD}}"])
    editor.make_parameter(0, "city")
    with pytest.raises(WebToolsError, match=cause):
        editor.make_parameter(position, name)


def test_saving_writes_the_file_and_removes_the_draft(tmp_path):
    editor = SequenceEditor()
    autosave = Autosave(editor, tmp_path / "drafts")
    editor.insert(fill("a"))
    with pytest.raises(WebToolsError, match="Cannot write"):
        editor.save(tmp_path / "missing" / "a.json")
    assert editor.modified
    editor.save(tmp_path / "a.json")
    autosave.close()
    assert parse_sequence((tmp_path / "a.json").read_text()) == editor.sequence
    assert not editor.modified and not list((tmp_path / "drafts").iterdir())


CRASH = """
import os, signal
from pathlib import Path
from webtools_gui.exchange.sequences import parse_sequence
from webtools_gui.sequencer.drafts import Autosave
from webtools_gui.sequencer.editor import SequenceEditor
editor = SequenceEditor(path=Path("/shop.json"))
autosave = Autosave(editor)
editor.insert(*parse_sequence('{"Type": "Fill", "ElementIndex": 1, "Value": "kept"}').steps)
os.kill(os.getpid(), signal.SIGKILL)
"""


def test_unsaved_work_survives_a_crash_and_goes_to_one_window():
    assert subprocess.run([sys.executable, "-c", CRASH]).returncode == -signal.SIGKILL
    editor = SequenceEditor()
    first = Autosave(editor)
    assert first.recover()
    assert (spelled(editor), editor.path.name, editor.modified) == ("kept", "shop.json", True)
    assert not Autosave(SequenceEditor()).recover()
    first.close(discard=True)
    assert not Autosave(SequenceEditor()).recover()


def test_a_damaged_draft_is_left_alone(tmp_path):
    (tmp_path / "old.json").write_text("{")
    assert not Autosave(SequenceEditor(), tmp_path).recover()
    assert (tmp_path / "old.json").read_text() == "{"
