"""Question files, result files and scoring."""
