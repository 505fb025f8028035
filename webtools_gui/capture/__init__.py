"""`webtools debug`: running a program that knows nothing of us, and making a run of what it does."""
