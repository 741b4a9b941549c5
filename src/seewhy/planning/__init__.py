"""From a question to a checked program."""
