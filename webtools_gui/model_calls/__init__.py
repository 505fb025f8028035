"""The model relay: it stands between a program and its model, to record, hold and replay the calls."""
