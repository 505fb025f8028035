"""What runs in the process of `webtools debug`: starting and ending a program, and reporting what it does."""
