"""The Sequence panel: build, record, edit and replay a sequence."""
