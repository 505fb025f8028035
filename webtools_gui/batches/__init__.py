"""Many runs of the same tasks: how often each fails, in which ways, and whether a change has helped."""
