"""What the engine can be asked to do."""
