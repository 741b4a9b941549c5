"""Typed data that every other package shares."""
