"""The planner that ships with seewhy, with the workarounds that a small model needs."""
