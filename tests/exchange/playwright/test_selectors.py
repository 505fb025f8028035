import pytest

from webtools_gui.exchange.playwright.selectors import fingerprint_of_selector, spell_locator, target_of


@pytest.mark.parametrize(
    ("selector", "spelled"),
    [
        (
            'internal:role=button[name="A >> \\"B\\""i] >> nth=0',
            'get_by_role("button", name="A >> \\"B\\"").first',
        ),
        ('internal:label="Name"s', 'get_by_label("Name", exact=True)'),
        ('li >> internal:has-text="Oak"i >> nth=2', 'locator("li").filter(has_text="Oak").nth(2)'),
        ('internal:testid=[data-testid="go"s]', 'get_by_test_id("go")'),
        ("#f >> internal:control=enter-frame >> //a", 'locator("#f").content_frame.locator("xpath=//a")'),
        ("ul > li", 'locator("ul > li")'),
    ],
)
def test_a_selector_is_spelled_as_it_was_written(selector, spelled):
    assert spell_locator(selector) == spelled


def test_a_selector_becomes_a_target_or_stays_a_selector():
    target = target_of('#f >> internal:control=enter-frame >> form >> internal:role=button[name="Go"i]')
    (locator,) = target.locators
    assert (target.frames, locator.name, locator.within.value, target.describe()) == (
        ("#f",),
        "Go",
        "form",
        '"Go"',
    )
    assert (
        target_of("internal:text=/a|b/ >> nth=1").locators[0].value == ":root >> internal:text=/a|b/ >> nth=1"
    )
    assert (
        fingerprint_of_selector("form > input#q[name='term']").id,
        fingerprint_of_selector('input[name="term"]').name,
    ) == (
        "q",
        "term",
    )
