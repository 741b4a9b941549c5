"""Prompt templates and worked examples."""
