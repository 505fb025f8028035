"""Sequences in use: edited, recorded, cleaned up and played on a workbench. No Qt."""
