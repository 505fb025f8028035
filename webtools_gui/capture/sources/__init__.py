"""Each source turns the calls of one kind of client into events for the assembler."""
