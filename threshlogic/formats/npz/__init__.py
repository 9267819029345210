"""Layered networks of step or sign units, as the arrays of a numpy .npz file."""

from threshlogic.formats.npz.reader import read
from threshlogic.formats.npz.writer import write

__all__ = ["read", "write"]
