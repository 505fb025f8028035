"""Starting and ending a program, in the process of `webtools debug`."""
