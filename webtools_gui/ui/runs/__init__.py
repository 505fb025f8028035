"""The runs of any store: listing, following, resuming and deleting them."""
