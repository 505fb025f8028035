"""The Diagnosis tab, and the findings that other panels mark."""
