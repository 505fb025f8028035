"""Another agent's run as its model had it: its turns, and the page that each was sent."""
