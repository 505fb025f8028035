"""The three views of the shown page, and the controls that move about it."""
