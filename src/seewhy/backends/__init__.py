"""One module for each model: its export, its adapter, its known-answer check and its capabilities."""
