"""The engine, and the brains that decide for it."""
