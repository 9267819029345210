"""Optimising within the limits of real hardware. `route` is the way in."""
