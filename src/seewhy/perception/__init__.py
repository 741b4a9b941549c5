"""What the models see, as probabilities."""
