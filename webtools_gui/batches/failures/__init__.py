"""Why runs failed, with no model: what they have, or lack, that the runs which passed do not."""
