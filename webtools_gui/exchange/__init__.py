"""Files that go in and out: sequences, recordings, imports and exports."""
