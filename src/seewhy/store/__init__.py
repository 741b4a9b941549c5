"""What is kept on disk: runs, corrections and the cache."""
