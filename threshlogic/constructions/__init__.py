"""Known circuits: adders, parity and their kin."""
