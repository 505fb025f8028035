"""Batches in the window: starting one, and reading it while it fills in."""
