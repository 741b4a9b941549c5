"""Runs a program against a scene, and records each step."""
