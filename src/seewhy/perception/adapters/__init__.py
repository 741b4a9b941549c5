"""An adapter for each library that can fill a role."""
