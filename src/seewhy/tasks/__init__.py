"""What the engine can be asked to do, beyond answering a question."""
