"""The SAT wrapper, the encoding of networks, and the check of refutations."""

import itertools
import random
import signal
import subprocess
import sys

import dratify
import pytest
from helpers import direct_outputs, random_network

from threshlogic.budget import Deadline
from threshlogic.errors import ProofError
from threshlogic.evidence.formula import Formula, clause_lines, read_clauses
from threshlogic.evidence.rup import check_refutation
from threshlogic.solvers.encoding import encode_network
from threshlogic.solvers.sat import Answer, Solver


def pigeons(holes):
    rows = [range(1 + pigeon * holes, 1 + (pigeon + 1) * holes) for pigeon in range(holes + 1)]
    clashes = [[-x, -y] for a, b in itertools.combinations(rows, 2) for x, y in zip(a, b)]
    return [[*row] for row in rows] + clashes


def test_an_encoded_network_takes_its_own_values():
    for seed in range(20):
        network, formula = random_network(random.Random(seed), inputs=4, weight=50), Formula()
        inputs = [formula.variable() for _ in network.inputs]
        signals = encode_network(formula, network, inputs)
        with Solver(formula.clauses) as solver:
            for row in itertools.product((0, 1), repeat=4):
                assert solver.solve([x if bit else -x for x, bit in zip(inputs, row)]) is Answer.SAT
                assert solver.values(signals[s] for s in network.outputs.values()) == direct_outputs(
                    network, row
                )


def test_budgets_give_unknown():
    with Solver(pigeons(12)) as solver:
        assert solver.solve(conflicts=100) is Answer.UNKNOWN
        assert solver.solve(deadline=Deadline(0.05)) is Answer.UNKNOWN


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_reaches_python():
    script = (
        f"from threshlogic.solvers.sat import Solver\ns = Solver({pigeons(14)})\nprint(flush=True)\ns.solve()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        try:
            child.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.2)
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=30)[1]
        finally:
            child.kill()


def test_our_checker_and_an_outside_one_accept_a_refutation():
    formula = Formula()
    formula.variables, formula.clauses = 30, pigeons(5)
    with Solver(formula.clauses, proof=True) as solver:
        assert solver.solve() is Answer.UNSAT
        drat = clause_lines([*solver.lemmas(), ()])
    assert dratify.check_proof(dratify.parse_dimacs(formula.dimacs()), drat).ok
    check_refutation(read_clauses(formula.dimacs()), read_clauses(drat))


def test_no_lemmas_refute_a_satisfiable_formula():
    rng, refuted = random.Random(0), 0
    for _ in range(60):
        clauses = [[rng.choice((-1, 1)) * rng.randint(1, 10) for _ in range(3)] for _ in range(70)]
        with Solver(clauses, proof=True) as solver:
            if solver.solve() is Answer.SAT:
                continue
            lemmas = solver.lemmas()
        check_refutation(clauses, lemmas)
        refuted += 1
        while Solver(clauses).solve() is Answer.UNSAT:
            clauses.pop()
        with pytest.raises(ProofError):
            check_refutation(clauses, lemmas)
    assert refuted > 20
