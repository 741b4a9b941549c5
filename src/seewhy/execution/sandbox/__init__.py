"""Checks programs, and runs them in a confined process."""
