"""Proofs as data, and the small checker, which imports no solver."""
