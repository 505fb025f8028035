"""Text from a page, a model or a user stays text in every language."""

import ast
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import scripts
from tests.support.files import sequence
from webtools_gui.exchange.exporters import export_sequence
from webtools_gui.exchange.exporters.code import Name
from webtools_gui.exchange.exporters.python import Python
from webtools_gui.exchange.exporters.typescript import TypeScript
from webtools_gui.exchange.sequences import parse_sequence
from webtools_gui.model.operation import OperationType
from webtools_gui.model.snapshot import Effect
from webtools_gui.model.target import LocatorKind
from webtools_gui.model.template import escape

PIECES = [
    *"\"'`\\\n\r\t{}$#%@ \0\x1b\x85\u2028\u202e\u200b\ufeffé漢😀\U000e0041",
    *(
        '"""',
        "'''",
        "\\n",
        "\\N{",
        "\\u",
        "${x}",
        "{{x}}",
        "{% x %}",
        "*/",
        "/*",
        "//",
        "</script>",
        "👩‍👩‍👧",
        "❤️",
    ),
    *(
        "# noqa",
        "fmt: off",
        "type: ignore",
        "ruff: noqa",
        "@ts-expect-error",
        "!/bin/sh",
        "class",
        "page",
        "__proto__",
    ),
    *("sign in", "some ordinary words that take up a good part of a line"),
]
TEXT = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8")).map("".join)


class Maker:
    """Seeded sequences of every kind of step, with hostile text wherever text can stand."""

    def __init__(self, seed):
        self.chance = random.Random(seed)

    def text(self):
        return "".join(self.chance.choices(PIECES, k=self.chance.choice([1, 1, 2, 3, 8])))

    def value(self):
        variable = self.chance.choice(
            ["{{class}}", "{{page}}", "{{naïve-1}}", "{{secret:Key}}", "{{type_text}}"]
        )
        return self.chance.choice([escape(self.text()), variable, f"{escape(self.text())} {variable}"])

    def locator(self, depth=0):
        parts = {
            key: self.locator(depth + 1) for key in ("Has", "Within") if self.chance.random() < 0.3 / 3**depth
        }
        kind = self.chance.choice(list(LocatorKind))
        return {"Kind": kind, "Value": "row" if kind == "Role" else self.text(), "Name": self.text(), **parts}

    def target(self):
        tag = self.chance.choice(["input", "input", "select", "div", ""])
        kind = self.chance.choice(["text", "checkbox", "date", "file"])
        return {
            "Locators": [self.locator() for _ in range(self.chance.choice([0, 1, 1, 1, 1, 3]))],
            "Frames": [self.text() for _ in range(self.chance.choice([0, 0, 0, 1, 2]))],
            "Fingerprint": {
                "Tag": tag,
                "Type": kind,
                "Text": self.text(),
                "Role": self.chance.choice(["", "slider", "listbox"]),
            },
            "Dialog": self.chance.choice([None] * 12 + ["Accept", "Dismiss", "Field"]),
            "Imported": self.chance.random() < 0.2,
        }

    def step(self):
        kind = self.chance.choice([*OperationType, "Extract"])
        if kind == "Extract":
            rules = [{"Name": self.text(), "Selector": self.text(), "Pattern": self.text(), "Many": True}]
            return {
                "Type": kind,
                "Recipe": self.chance.choice([None, {"Items": self.text(), "Fields": rules}]),
            }
        bare = kind in ("Expect", "Press", "ScrollUp") and self.chance.random() < 0.5
        return {
            "Type": kind,
            "Value": self.value(),
            "Target": None if bare else self.target(),
            "Fields": [
                {"Value": self.value(), "Target": self.target()} for _ in range(2 * (kind == "FillForm"))
            ],
            "Check": self.chance.choice(
                ["Text", "Url", "NoText", "Title"] + ([] if bare else ["Value", "Element", "Hidden"])
            ),
            "TimeoutMs": self.chance.choice([None, None, 500]),
            "Effects": self.chance.sample(list(Effect), self.chance.choice([0, 1, 2])),
            "Reason": self.text(),
        } | self.more(kind)

    def place(self):
        point, offset = {"X": 4, "Y": 5.5}, {"Target": self.target(), "Offset": [1.25, -2]}
        return self.chance.choice(
            [{"Target": None, **point}, offset, offset | point, {"Target": self.target()}]
        )

    def more(self, kind):
        held = {"Modifiers": self.chance.choice([[], ["Shift", "Alt"]])}
        if kind == "Drag":
            return self.place() | held | {"Via": [self.place(), {"Offset": [3, 4]}], "To": self.place()}
        if kind in ("Wheel", "Resize"):
            return self.place() | {"Delta": [-1.5, 300]} if kind == "Wheel" else {"Size": [500, 400]}
        if self.chance.random() < 0.5:
            return {}
        manner = self.chance.choice([{"Button": "right", "Clicks": 2, "HoldMs": 9}, {"Touch": True}])
        return {
            "Click": self.place() | held | manner,
            "Upload": {"Value": None, "Values": [self.value(), self.value()]},
            "Hover": self.place(),
            "Select": {"Value": None, "Values": [self.value(), self.value()]},
        }.get(kind, {})

    def sequence(self, length):
        steps = [self.step() for _ in range(length)]
        if all(step["Type"] == "Unrepeatable" for step in steps):
            steps.append({"Type": "Snapshot"})
        header = (
            {"Emulation": {"UserAgent": "a" + self.text()}, "Warnings": [self.text()]} if length > 1 else {}
        )
        return sequence(
            *steps, **header, Title=self.text(), Parameters={"page": self.text(), "class": "{{secret:Other}}"}
        )


def many_sequences(count):
    return [Maker(seed).sequence([0, 1, 1, 2, 3, 40][seed % 6]) for seed in range(count)]


@given(TEXT, TEXT)
def test_a_python_literal_is_its_text(before, after):
    assert ast.literal_eval(Python().text((before,))) == before
    assert eval(Python().text((before, Name("x"), after)), {"x": "|"}) == f"{before}|{after}"


def test_a_typescript_literal_is_its_text(tmp_path):
    texts = [Maker(seed).text() for seed in range(500)]
    literals = [TypeScript().text(parts) for text in texts for parts in [(text,), (text, Name("x"), text)]]
    (tmp_path / "a.js").write_text(
        f'const x = "|"; console.log(JSON.stringify([{",".join(literals)}]))', "utf-8"
    )
    printed = json.loads(scripts.succeeded(scripts.run(["node", "a.js"], tmp_path)))
    assert printed == [each for text in texts for each in (text, f"{text}|{text}")]


@pytest.mark.parametrize("name", scripts.PYTHON_FORMATS)
def test_python_passes_ruff(tmp_path, name):
    for number, made in enumerate(many_sequences(150)):
        scripts.write_script(made, name, tmp_path, f"script_{number}")
    scripts.check_with_ruff(tmp_path)


def test_typescript_passes_the_strict_compiler(tmp_path):
    for number, made in enumerate(many_sequences(36)):
        scripts.write_script(made, "playwright-ts", tmp_path, f"script_{number}")
    scripts.check_with_tsc(tmp_path)


def test_csharp_compiles_and_passes_the_same_text_on(tmp_path):
    maker = Maker(1)
    texts = [maker.text() for _ in range(200)]
    typed = [{"Type": "Fill", "ElementIndex": 1, "Value": escape(text), "Reason": text} for text in texts]
    stop = {"Type": "Hover", "ElementIndex": 1}
    rest = [maker.step() for _ in range(300)]
    command = scripts.compile_csharp(sequence(*typed, stop, *rest, Title=maker.text()), tmp_path)
    (tmp_path / "page.json").write_text("{}")
    names = ["PARAM_CLASS", "PARAM_PAGE", "PARAM_NAÏVE_1", "PARAM_TYPE_TEXT", "SECRET_KEY"]
    result = scripts.run(command, tmp_path, {f"WEBTOOLS_{name}": "x" for name in names})
    assert [json.loads(line)["Value"] for line in result.stdout.splitlines()] == ["about:blank", *texts]
    assert "WebTools.NET has no Hover" in result.stderr


def test_json_comes_back_the_same():
    for made in many_sequences(30):
        assert parse_sequence(export_sequence(made, "json")) == made
