"""Earlier homes of public names, kept for programs that import them from here."""
