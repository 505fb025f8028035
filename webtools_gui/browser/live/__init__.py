"""The live page: its picture as it moves, the person's hand on it, and the inspector."""
