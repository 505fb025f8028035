"""What a run extracts: schemas, evidence and sinks."""
