"""The debugger: stopping a run, seeing why it went as it did, and trying again."""
