"""The taps: they stand between a program and its browser, and tell of each action before it runs."""
