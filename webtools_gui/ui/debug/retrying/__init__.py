"""Forking a run, and comparing two."""
