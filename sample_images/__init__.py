"""Small images for examples and known-answer checks."""
