"""Sources of decisions."""
