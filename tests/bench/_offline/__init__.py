"""Real applications, and a program that works each for about 20 steps."""
