"""Transcripts of a program's input, and the actions that they make."""

import pytest

from webtools_gui.capture import events as e
from webtools_gui.capture.assembler import ActionAssembler
from webtools_gui.capture.script_text import effect_of
from webtools_gui.capture.typed_text import typed_operation
from webtools_gui.exchange.playwright.inputs import check_of, input_of
from webtools_gui.model.errors import Failure
from webtools_gui.model.operation import BrowserOperation, Place
from webtools_gui.model.program import ActionTarget


def call(method, selector="", /, tab="", **params):
    """A Playwright call, as a function of its id and time."""
    target = ActionTarget(selector=selector)
    return lambda **now: input_of(method, params, "http://shop/", tab=tab, target=target, **now)


def raw(kind, **fields):
    return lambda **now: kind(**fields, **now)


def actions(*transcript):
    """Each input returns at once. A number lets that many seconds pass, and other events go as they are."""
    assembler, updates, time = ActionAssembler(), [], 1.0
    for number, entry in enumerate(transcript):
        if isinstance(entry, float):
            time += entry
        elif callable(entry):
            updates += (
                assembler.feed(entry(id=number, time=time))[0] + assembler.feed(e.Returned(number, time))[0]
            )
        else:
            updates += assembler.feed(entry)[0]
    return described(updates + assembler.finish())


def described(updates):
    ended = [each for each in updates if isinstance(each, e.ActionEnded) and each.operation]
    return [each.operation.describe() + (" failed" if each.failure else "") for each in ended]


def key(name, **more):
    return [raw(e.KeyDown, key=name, **more), raw(e.KeyUp, key=name)]


def click_at(x, y, **more):
    return [raw(e.MouseDown, point=(x, y), **more), raw(e.MouseUp, point=(x, y))]


TRANSCRIPTS = {
    "keys make a word": ([call("keyboardPress", key=letter) for letter in "Ada"], ['Type "Ada"']),
    "a word is corrected": (
        [raw(e.Text, text="Adx"), *key("Backspace"), raw(e.Text, text="a")],
        ['Type "Ada"'],
    ),
    "Enter ends a word": (
        [raw(e.Text, text="a"), *key("Enter"), raw(e.Text, text="b")],
        ['Type "a"', 'Press "Enter"', 'Type "b"'],
    ),
    "the focus may have moved": (
        [raw(e.Text, text="a"), e.PageUsed(""), raw(e.Text, text="b")],
        ['Type "a"', 'Type "b"'],
    ),
    "another field": ([call("type", "#a", text="1"), call("type", "#b", text="2")], ['Type "1"', 'Type "2"']),
    "a modifier is held": (
        [
            call("keyboardDown", key="Control"),
            call("mouseClick", x=1, y=2),
            call("keyboardUp", key="Control"),
        ],
        ['KeyDown "Control"', "Click (1, 2)", 'KeyUp "Control"'],
    ),
    "a letter under a modifier": (
        [
            call("keyboardDown", key="Control"),
            call("keyboardPress", key="k"),
            call("keyboardUp", key="Control"),
        ],
        ['KeyDown "Control"', 'Press "k"', 'KeyUp "Control"'],
    ),
    "another key is held": (
        [call("keyboardDown", key="Space"), call("mouseClick", x=1, y=2), call("keyboardUp", key="Space")],
        ['KeyDown "Space"', "Click (1, 2)", 'KeyUp "Space"'],
    ),
    "a key is held for a while": (
        [call("keyboardDown", key="ArrowUp"), 0.8, e.Idle(), call("keyboardUp", key="ArrowUp")],
        ['Press "ArrowUp" (held 800 ms)'],
    ),
    "a double click": (
        [raw(e.MouseMove, place=Place(x=5, y=5)), *click_at(5, 5), *click_at(5, 5, clicks=2)],
        ["Click (5, 5) (2 clicks)"],
    ),
    "a look between clicks": (
        [*click_at(5, 5), e.PageUsed(""), *click_at(5, 5, clicks=2)],
        ["Click (5, 5)", "Click (5, 5) (2 clicks)"],
    ),
    "two clicks": ([*click_at(5, 5), *click_at(5, 5)], ["Click (5, 5)"] * 2),
    "a long press": (
        [raw(e.MouseDown, point=(5, 5)), 1.5, e.Idle(), raw(e.MouseUp)],
        ["Click (5, 5) (held 1500 ms)"],
    ),
    "a tap": (click_at(5, 5, touch=True), ["Click (5, 5) (tap)"]),
    "a drag": (
        [call("mouseMove", x=1, y=1), call("mouseDown"), call("mouseMove", x=90, y=1), call("mouseUp")],
        ["Hover (1, 1)", "Drag (1, 1) to (90, 1)"],
    ),
    "a move that no press follows": (
        [raw(e.MouseMove, place=Place(x=1, y=1)), *click_at(50, 50)],
        ["Hover (1, 1)", "Click (50, 50)"],
    ),
    "a move that ends a rounding error from the press": (
        [raw(e.MouseMove, place=Place(x=470.1 + (50 - 470.1) + 1e-13, y=50)), *click_at(50, 50)],
        ["Click (50, 50)"],
    ),
    "the wheel": ([call("mouseWheel", deltaX=-30, deltaY=0)], ["Wheel by (-30, 0)"]),
    "a relative address": ([call("goto", url="/cart")], ["Navigate http://shop/cart"]),
    "a request of its own": (
        [call("fetch", url="http://shop/basket?token=x", method="POST")],
        ["Unrepeatable: It sent POST /basket through page.request"],
    ),
}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_input_becomes_actions(name):
    transcript, expected = TRANSCRIPTS[name]
    assert actions(*transcript) == expected


def test_actions_that_overlap_end_in_their_own_order_with_their_own_results():
    slow, quick = (
        call("mouseClick", tab="a", x=1, y=1)(id="slow"),
        call("mouseClick", tab="b", x=2, y=2)(id="quick"),
    )
    assembler, events = (
        ActionAssembler(),
        (slow, quick, e.Returned("quick"), e.Returned("slow", failure=Failure("Timeout"))),
    )
    assert described([each for event in events for each in assembler.feed(event)[0]]) == [
        "Click (2, 2)",
        "Click (1, 1) failed",
    ]


def test_a_dialogs_answer_follows_the_click_that_still_waits_for_it():
    waiting = call("mouseClick", x=1, y=1)(id="click")
    opened, filled, accepted = actions(waiting, call("accept", promptText="Larch"), e.Returned("click"))
    assert (opened, filled.endswith('with "Larch"'), accepted.startswith("Click")) == (
        "Click (1, 1)",
        True,
        True,
    )


@pytest.mark.parametrize(
    ("typed", "held", "replaces", "kind", "value"),
    [
        ("da", "Ada", False, "Fill", "Ada"),
        ("milk\n", "", False, "Type", "milk\n"),
        ("1234", "1", False, "Type", "1234"),
        ("5550100", "555-0100", False, "Type", "5550100"),
        ("Ada", None, False, "Type", "Ada"),
        ("", "", True, "Fill", ""),
    ],
)
def test_typing_is_a_fill_only_if_the_field_kept_the_keys(typed, held, replaces, kind, value):
    typing = BrowserOperation(type="Type", element_index=1, value="x").model_copy(update={"value": typed})
    operation = typed_operation(typing, held, replaces=replaces)
    assert (operation.type, operation.value) == (kind, value)


@pytest.mark.parametrize(
    ("script", "effect"),
    [
        ("() => [...document.querySelectorAll('a')].map(a => a.getAttribute('href'))", None),
        ("() => document.title === 'form.submit()'", None),
        ("() => document.forms[0].submit()", "changes"),
        ("localStorage.setItem('seen', 1)", "changes"),
        ("location.href = '/next'", "changes"),
        ("() => window.shop.addToBasket(7)", "unknown"),
        ("el => { el.value = 'x' }", "unknown"),
    ],
)
def test_a_scripts_text_tells_whether_it_only_reads(script, effect):
    assert effect_of(script) == effect


@pytest.mark.parametrize(
    ("params", "check", "value"),
    [
        ({"expression": "to.be.visible"}, "Element", None),
        ({"expression": "to.be.visible", "isNot": True}, "Hidden", None),
        ({"expression": "to.have.text", "expectedText": [{"string": "Saved"}]}, "Text", "Saved"),
        ({"expression": "to.have.url", "expectedText": [{"regexSource": ".*\\/cart$"}]}, "Url", "/cart"),
        ({"expression": "to.have.count", "expectedNumber": 3}, "Count", "3"),
        ({"expression": "to.be.checked", "isNot": True}, "Value", "false"),
    ],
)
def test_an_assertion_is_an_expect(params, check, value):
    operation = check_of("expect", params, "#it", "")
    assert (operation.type, operation.checks, operation.value) == ("Expect", check, value)


@pytest.mark.parametrize(
    "params",
    [
        {"expression": "to.be.enabled"},
        {"expression": "to.have.text", "expectedText": [{"regexSource": "\\d+"}]},
    ],
)
def test_an_assertion_that_no_expect_has_is_not_passed_off_as_one(params):
    assert check_of("expect", params, "#it", "").type == "Unrepeatable"
