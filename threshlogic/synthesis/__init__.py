"""The optimiser's passes."""
