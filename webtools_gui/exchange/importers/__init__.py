"""Readers of other tools' files, a file for each tool."""
