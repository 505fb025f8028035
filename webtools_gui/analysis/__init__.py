"""Functions of a run: diagnosis, diff and search."""
