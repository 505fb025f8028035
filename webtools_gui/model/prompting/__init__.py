"""What a model is shown of a page, and how its reply is read."""
