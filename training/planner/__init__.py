"""Data and training for the bundled planner."""
