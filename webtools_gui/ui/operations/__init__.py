"""The Operation tab: a form for each kind of operation."""
