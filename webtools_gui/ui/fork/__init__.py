"""Forking a run."""
