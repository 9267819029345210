"""Evidence that a sigma-pi neuron needs some order, or some number of terms; and its check in exact integers.

Take as many true rows as false rows. A neuron's sums add up to more on the true rows, so it must have
a term that is 1 more often on one side than on the other: an *unbalanced* product. If no product
up to some order is unbalanced, no neuron of that order exists. If no set of so few terms has an
unbalanced product from each of several such groups of rows, no neuron has so few terms.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from threshlogic.errors import ProofError
from threshlogic.evidence.folder import Item, ProofWriter, read_specification, read_text
from threshlogic.evidence.formula import Clause, Formula, clause_lines, read_clauses
from threshlogic.evidence.rup import check_refutation
from threshlogic.evidence.separability import Witness, check_sums
from threshlogic.network.specification import Specification
from threshlogic.network.variants import Term


class Shortage(NamedTuple):
    """No neuron of at most this order exists; or with `most_terms`, none that has so few terms."""

    order: int
    groups: tuple[Witness, ...]
    most_terms: int | None = None
    lemmas: Sequence[Clause] = ()  # they refute `terms_formula`

    def __str__(self) -> str:
        terms = "" if self.most_terms is None else f" with at most {self.most_terms} terms"
        return f"no sigma-pi neuron of order {self.order} or less{terms}"


def unbalanced(group: Witness, order: int) -> list[Term]:
    """The products of at most `order` inputs, by position, whose sums differ between the two sides."""
    balance: Counter[Term] = Counter()
    for sign, counts in ((1, group.true_counts), (-1, group.false_counts)):
        for row, times in counts.items():
            ones = [position for position, bit in enumerate(row) if bit == "1"]
            for size in range(min(order, len(ones)) + 1):
                for term in combinations(ones, size):
                    balance[term] += sign * times
    if balance[()] or not group.true_counts:
        raise ProofError("a witness needs as many true rows as false rows")
    return sorted(term for term, difference in balance.items() if difference)


def terms_formula(needs: Sequence[Iterable[Term]], most_terms: int) -> Formula:
    """Says "some set of at most so many terms has one from each of `needs`"."""
    formula = Formula()
    chosen = {term: formula.variable() for term in sorted({term for need in needs for term in need})}
    for need in needs:
        formula.add(*(chosen[term] for term in need))
    formula.add(-formula.at_least([*chosen.values()], [1] * len(chosen), most_terms + 1))
    return formula


def check(specification: Specification, output: int, shortage: Shortage) -> str:
    """Raise `ProofError`, or say what is proved."""
    check_sums(specification, output, shortage.groups)
    needs = [unbalanced(group, shortage.order) for group in shortage.groups]
    claim = f"{shortage} computes {specification.outputs[output]}"
    if shortage.most_terms is not None:
        check_refutation(terms_formula(needs, shortage.most_terms).clauses, shortage.lemmas)
        return f"{claim}, by groups of rows and a DRAT proof"
    if len(needs) != 1 or needs[0]:
        raise ProofError(f"a witness needs equal sums for every product of up to {shortage.order} inputs")
    return f"{claim}, by a witness of {shortage.groups[0].size} rows a side"


def store(writer: ProofWriter, source: Item, output: int, shortage: Shortage) -> None:
    """Add a proof to a folder. `source` is what `add_specification` returned."""
    fields: Item = {"order": shortage.order, "groups": [vars(group) for group in shortage.groups]}
    if shortage.most_terms is not None:
        fields["most_terms"] = shortage.most_terms
        fields["drat"] = writer.add_file("fewest-terms.drat", clause_lines([*shortage.lemmas, ()]))
    writer.add_item("products", source=source, output=output, **fields)


def recheck(item: Item, folder: Path) -> str:
    """Check what `store` wrote."""
    specification = read_specification(folder, item["source"])
    if specification.is_sequential:
        raise ProofError("one neuron cannot be compared with a network that has delays")
    if not all(type(number) is int for number in (item["order"], item.get("most_terms", 0))):
        raise ProofError("an order and a number of terms must be whole numbers")
    groups = tuple(Witness(**group) for group in item["groups"])
    lemmas = read_clauses(read_text(folder, item["drat"])) if "drat" in item else ()
    return check(
        specification, item["output"], Shortage(item["order"], groups, item.get("most_terms"), lemmas)
    )
