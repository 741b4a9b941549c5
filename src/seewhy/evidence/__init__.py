"""Runs a program over plausible readings of a scene, and records each step."""
