"""What the models believe about a picture, as probabilities."""
