"""The Steps list, and the mark of the past."""
