"""Playwright's own selectors and calls, as its driver and its traces spell them."""
