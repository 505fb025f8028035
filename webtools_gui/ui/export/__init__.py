"""The Export menu and the Script tab."""
