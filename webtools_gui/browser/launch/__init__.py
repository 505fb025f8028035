"""A browser and a context of our own, with its tabs, dialogs and state."""
