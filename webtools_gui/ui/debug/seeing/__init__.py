"""Seeing why a run went as it did."""
