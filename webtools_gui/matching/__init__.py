""" "Is this the same element?" is answered here and nowhere else. So is the same of pages and actions."""
