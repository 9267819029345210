"""Exact search: the provably smallest networks, and a catalogue of them."""
