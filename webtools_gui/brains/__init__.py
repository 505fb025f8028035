"""What decides a step when the engine asks: a model, the rules or a sequence."""
