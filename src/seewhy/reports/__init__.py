"""Annotated pictures and HTML pages."""
