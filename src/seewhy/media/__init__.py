"""Opens the files that questions are about."""
