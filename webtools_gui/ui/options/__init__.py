"""The session's options."""
