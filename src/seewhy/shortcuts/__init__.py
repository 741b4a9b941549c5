"""A Python function for each command. `seewhy` exports them; nothing is imported here, so commands start quickly."""
