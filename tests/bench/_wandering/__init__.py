"""Agents that wander through real applications, with planted faults, for `causes` and `diagnosis`."""
