"""Following and giving directions on a map of halls."""
