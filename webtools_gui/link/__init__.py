"""How another process reaches a window, and `attach`, which uses that."""
