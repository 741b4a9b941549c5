"""Scripts that make every fitted file in the package."""
