"""Small networks for functions that are given by their rows."""
