"""All that a program sees."""
