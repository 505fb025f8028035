import pytest
from hypothesis import given
from hypothesis import strategies as st

import webtools_gui as w
from webtools_gui.model.operation import MODEL_SPECS

CLICK = '{"Type": "Click", "ElementIndex": 3}'


@pytest.mark.parametrize(
    "reply",
    [
        CLICK,
        f"\ufeff{CLICK}\r\n",
        f"```json\r\n{CLICK}\r\n```\r\n",
        f"```{CLICK}```",
        f"Not null yet. The {{Buy}} button is [3]: {CLICK}. Then I reply null.",
        f'Last time I sent {{"Type": "Back"}}. Now:\n```\n{CLICK}\n```',
        f'<think>Perhaps {{"Type": "Back"}}?</think>{CLICK}',
        f'The cart is {{"items": 0}}, so {CLICK}',
        f"[{CLICK}]",
        f'{{"reason": "buy", "operation": {CLICK}}}',
        '{"type": "click", "element_index": "3", "value": null, "reason": "buy"}',
    ],
)
def test_an_operation_as_models_write_it(reply):
    assert w.parse_operation(reply) == w.BrowserOperation(type="Click", element_index=3)


@pytest.mark.parametrize(
    "reply",
    [
        "null",
        " null\n",
        "```json\nnull\n```",
        "All done.\nnull",
        "It is bought, so: null.",
        "So `null` it is.",
    ],
)
def test_null_is_done(reply):
    assert w.parse_operation(reply) is None


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "empty"),
        ("The price field is null and I am stuck", "no JSON object"),
        ("{'Type': 'Back'}", "not valid JSON"),
        ('{"Type": "Fill", "ElementIndex": 3, "Value": null', "not valid JSON"),
        ('{"Type": "Navigate", "Value": "\\ud800"}', "not valid JSON"),
        ('{"Type": ' + "[" * 100_000, "not valid JSON"),
        ("x" * 1_000_001, "longer than"),
        ('{"Type": "Fly"}', 'Unknown operation "Fly". Type is one of Navigate, Click'),
        ('{"ElementIndex": 3}', "Type is missing"),
        ('{"Type": "Click"}', "Click needs ElementIndex"),
        (f'{CLICK} {{"Type": "Back"}}', "2 JSON objects"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_reply_is_refused_with_its_cause(reply, cause):
    with pytest.raises(ValueError, match=cause):
        w.parse_operation(reply)


@given(st.text(alphabet='{}"`\n\\ nul:a'))
def test_a_value_is_never_taken_for_the_reply_around_it(value):
    operation = w.BrowserOperation(type="Fill", element_index=1, value=value)
    assert w.parse_operation(f"Next:\n```json\n{operation.model_dump_json()}\n```") == operation


def test_the_prompt_states_every_operation_and_a_valid_example():
    assert all(f"- {kind}(" in w.OPERATION_PROMPT for kind in MODEL_SPECS)
    assert "Unrepeatable" not in w.OPERATION_PROMPT
    example = next(line for line in w.OPERATION_PROMPT.splitlines() if line.startswith("{"))
    assert w.parse_operation(example).value == "lamp"
