"""Neurons, networks and what is done with them without a solver."""
