"""What an author touches: decorators, builders, inputs, outputs and the context."""
