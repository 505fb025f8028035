"""A program's calls to its model: recognising, recording, holding and replaying them."""
