"""Writing a run, and reading one."""
