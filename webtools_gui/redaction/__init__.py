"""Keeping secrets and credentials out of all that is stored, shown or sent to a model."""
