"""The live page: its picture as it moves, the person's input to it, and the inspector."""
