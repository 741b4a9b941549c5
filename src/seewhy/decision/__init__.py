"""Chooses between a program's answer and the VLM's, and says how far to trust it."""
