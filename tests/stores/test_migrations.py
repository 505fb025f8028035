import pytest

from webtools_gui.stores.migrations import upgrade_step


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        ("Element index 7 not found", "missing_index"),
        ("Cancelled", "cancelled"),
        ("Operation limit reached (50)", "limit"),
        ("HTTP 404", "http"),
        ('Element 2 ("Account closed") is disabled', "other"),
    ],
)
def test_a_failure_of_format_1_gains_its_kind(error, kind):
    assert upgrade_step({"outcome": {"error": error}}, 1)["outcome"] == {"error": error, "error_kind": kind}


def test_a_step_with_no_failure_or_of_this_format_stays_as_it_is():
    for step, version in (
        ({"outcome": None}, 1),
        ({"outcome": {"error": None}}, 1),
        ({"outcome": {"error": "HTTP 404"}}, 2),
    ):
        assert upgrade_step(step, version) == step
