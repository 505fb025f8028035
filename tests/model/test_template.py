import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import webtools_gui as w
from tests.support.files import sequence
from webtools_gui.model.template import Parameter, Secret, escape, fill, parse

BRACED = st.lists(st.sampled_from(["{", "}", "{{", "}}", "a", " ", "{{a}}", "{{secret:P}}", "\\"])).map(
    "".join
)


@given(BRACED)
@example("{{{a}}}")
def test_escaped_text_comes_back_as_it_was(text):
    assert fill(escape(text), {}) == text
    assert not any(isinstance(part, Parameter) for part in parse(escape(text)))


def test_a_value_is_split_into_text_parameters_and_secrets():
    parts = parse('{"n":{{ count }}} {{{{kept}} {{secret:KEY}}')
    assert parts == ['{"n":', Parameter("count"), "} {{kept}} ", Secret("KEY")]


def test_a_parameters_value_is_not_read_as_a_template():
    assert fill("{{a}}", {"a": "{{b}}", "b": "no"}) == "{{b}}"


def test_a_given_value_wins_over_the_default_and_a_missing_one_is_named():
    steps = sequence(
        {"Type": "Navigate", "Value": "{{host}}/{{page}}"},
        {"Type": "Navigate", "Value": "{{unused}}", "Disabled": True},
        Parameters={"host": "a", "page": None},
    )
    assert steps.bind({"page": "x"})[0].operation.value == "a/x"
    assert steps.bind({"page": "x", "host": "b"})[0].operation.value == "b/x"
    with pytest.raises(w.RunError, match="No value for page"):
        steps.bind()
