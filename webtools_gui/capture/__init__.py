"""`webtools debug`: running a program that knows nothing of us, and making a run of what it does.

The command's process has the program, the taps and the relay. Its `Reporter` tells a `Follower`, which has
the workbench, in the same process or in a window's.
"""
