"""Sequences at work: edited, recorded, cleaned up and played on a workbench. No Qt."""
