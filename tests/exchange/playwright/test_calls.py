"""A failed call's message says its cause."""

from webtools_gui.exchange.playwright.calls import failure_of_call


def test_a_failed_assertion_says_what_it_last_found():
    log = ['waiting for locator("h1")', "locator resolved to <h1>…</h1>"]
    log += ['  - unexpected value "Loading"', '  - unexpected value "Fares"']
    assert failure_of_call("Expect failed", log, has_selector=True)[0] == 'Expect failed. It found "Fares".'
