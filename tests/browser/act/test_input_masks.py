import pytest

from webtools_gui.browser.act.input_masks import is_reformatted


@pytest.mark.parametrize(
    ("typed", "held"),
    [
        ("5551234567", "(555) 123-4567"),
        ("5551234567", "+1 (555) 123-4567"),
        ("0612345678", "06.12.34.56.78"),
        ("ab12cd", "AB1 2CD"),
        ("1234", "$1,234.00"),
        ("1234.5", "1.234,50 €"),
        ("-3", "-3.00"),
        ("", "(___) ___"),
    ],
)
def test_a_mask_may_dress_a_value_up(typed, held):
    assert is_reformatted(typed, held)


@pytest.mark.parametrize(
    ("typed", "held"),
    [("1234", "12.34"), ("12.5", "125"), ("-3", "3"), ("12", "1200"), ("a1", "1"), ("!", ""), ("", "old")],
)
def test_a_mask_may_not_change_it(typed, held):
    assert not is_reformatted(typed, held)
