"""The one loop, its pause point, and the ways to begin, resume and fork a run."""
