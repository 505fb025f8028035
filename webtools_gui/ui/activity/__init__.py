"""The Console and Network tabs."""
