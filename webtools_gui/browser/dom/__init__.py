"""Keeping a page's DOM, and making it again for the Inspector."""
