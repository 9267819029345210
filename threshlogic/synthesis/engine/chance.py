"""Random numbers that are the same whether or not a kernel is compiled (Park and Miller's generator)."""

from __future__ import annotations

from threshlogic.kernels import Record, kernel

MODULUS = (1 << 31) - 1


class Dice(Record):
    state: int = 0  # from 1 to MODULUS - 1


@kernel
def roll(dice: Dice, sides: int) -> int:
    """A whole number from 0 to `sides` - 1, for up to 2^31 sides."""
    dice.state = dice.state * 48271 % MODULUS
    return dice.state * sides >> 31


@kernel
def uniform(dice: Dice) -> float:
    return roll(dice, 1 << 24) / (1 << 24)
