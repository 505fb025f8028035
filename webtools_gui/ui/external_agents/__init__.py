"""Outside agents in the window."""
