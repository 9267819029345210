"""Cells that are neither perfect steps nor instant: their gain, their course in time, and training."""
