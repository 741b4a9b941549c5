"""The seewhy command."""
