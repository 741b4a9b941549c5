"""Which model fills each role, and how it is fetched and loaded."""
