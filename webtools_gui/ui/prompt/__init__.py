"""What a model was asked, and asking it again."""
