"""Pausing a run, and changing what it is about to do."""
