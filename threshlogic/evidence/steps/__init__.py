"""Stepwise proofs: a network is changed in stages, and each stage is rechecked as it is applied."""
