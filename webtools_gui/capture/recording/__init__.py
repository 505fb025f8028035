"""What runs in the window's process: making steps of a program's actions."""
