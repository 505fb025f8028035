"""Why runs failed, with no model: where each diverged from the runs that passed, and which did so alike."""
