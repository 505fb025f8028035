"""Why runs failed, with no model: where each parted from the runs that passed, and which did so alike."""
