"""`verify` with delays: each method against a plain search of the runs, and the evidence."""

import json
import random
from dataclasses import replace

import pytest
from equivalence_helpers import mutated
from helpers import run
from sequential_helpers import counter, kiss, random_kiss, random_machine, shortest_difference

import threshlogic as tl
from threshlogic.equivalence.sequential import matching, portfolio, running
from threshlogic.evidence import states
from threshlogic.evidence.equivalence import Evidence
from threshlogic.evidence.induction import CONSTANT, Induction
from threshlogic.evidence.question import Question
from threshlogic.evidence.stages import Exhaustive

SEARCHES = ("bounded_search", "induction_step", "list_states", "learn_invariant")


@pytest.fixture
def only(monkeypatch):
    """Leave `verify` some of its searches, and neither the visit to every state nor luck in simulation."""

    def giving_up(*_):
        yield from ()

    def keep(*searches):
        monkeypatch.setattr(states, "MAX_INPUTS", -1)
        monkeypatch.setattr(portfolio._Portfolio, "_wandering", giving_up)
        for name in set(SEARCHES) - set(searches):
            monkeypatch.setattr(portfolio, name, giving_up)
        monkeypatch.setattr(portfolio._Portfolio, "_speculating", giving_up)

    return keep


@pytest.mark.parametrize(
    "searches", [None, ["learn_invariant"], ["list_states"], ["bounded_search", "induction_step"]]
)
def test_verdicts_and_lengths_are_those_of_a_plain_search(searches, only):
    if searches:
        only(*searches)
    seen = set()
    for rng in map(random.Random, range(60)):
        a = random_machine(rng)
        b = mutated(a, rng)
        result, length = tl.verify(a, b, rounds=2), shortest_difference(a, b)
        if result.verdict == "unknown":
            assert length is None and "induction_step" in searches
        else:
            assert (bool(result), len(result.trace)) == (length is None, length or 0)
            result.evidence.check()
        seen.add(length)
    assert {None, 1, 2, 3} <= seen


@pytest.mark.parametrize("by_sat", [False, True])
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_binary_and_one_hot_codings_are_equivalent(by_sat, gaps, only, tmp_path):
    if by_sat:
        only(*SEARCHES)
    text = random_kiss(random.Random(1), states=8, gaps=gaps)
    binary, one_hot = kiss(text), kiss(text, "one-hot")
    assert (len(binary.network.delays), len(one_hot.network.delays)) == (3, 8)
    result = tl.verify(binary, one_hot.network, proof=tmp_path)
    assert result and ("induction" if by_sat else "states") in result.methods
    assert tl.check(tmp_path)


@pytest.mark.parametrize("searches", [None, ["bounded_search"], ["learn_invariant"]])
def test_a_fault_after_20_ticks_is_found(searches, only, tmp_path):
    if searches:
        only(*searches)
    result = tl.verify(counter(5), counter(5, fault_at=20), proof=tmp_path)
    assert [tick["go"] for tick in result.trace[:-1]] == [1] * 20 and result.checked_ticks == 20
    assert "different" in tl.check(tmp_path).proved[0]


def test_a_run_that_simulation_finds_is_made_shortest(monkeypatch):
    monkeypatch.setattr(states, "MAX_INPUTS", -1)
    assert len(tl.verify(counter(4, idle=3), counter(4, fault_at=9, idle=3)).trace) == 10


def test_a_bounded_check_is_no_proof():
    result = tl.verify(counter(40), counter(40, fault_at=1 << 39), rounds=1)
    assert result.verdict == "unknown" and result.evidence is None
    assert result.checked_ticks > 20 and f"{result.checked_ticks} ticks" in result.reason
    assert tl.verify(counter(4), counter(4, 9), time_limit=0).verdict == "unknown"


def test_registers_match_whatever_their_names_order_and_sign(only):
    only()
    other = "next(_z) = _z ^ (go & !_y); next(_y) = _y ^ go; init(_y) = 1; next(_x) = _x"
    other += "; count0 = !_y; count1 = _z | _x"
    assert tl.verify(counter(2), other).methods == ("matching", "induction")


def test_a_retimed_pipeline_needs_a_deeper_induction(only, tmp_path):
    only("induction_step")
    early = "next(_p) = a ^ b; next(_q) = _p; f = _q"
    late = "next(_a) = a; next(_b) = b; next(_c) = _a; next(_d) = _b; f = _c ^ _d"
    assert tl.verify(early, late, proof=tmp_path).evidence.induction.depth == 2
    assert tl.check(tmp_path)
    assert not tl.verify(early, late + "; init(_a) = 1")  # the step holds, but not the base


@pytest.mark.parametrize("with_kernels", [False, True])
def test_a_datapath_under_a_recoded_controller(with_kernels, monkeypatch):
    for module in (matching, running) if with_kernels else ():
        monkeypatch.setattr(module, "LARGE_TERMS", 0)
    text = random_kiss(random.Random(2), states=6)
    words = "; ".join(f"next(r{i}) = f ? d{i} ^ r{(i + 1) % 24} : r{i}" for i in range(24))
    sides = [tl.compose(kiss(text, coding).network, tl.load(words).network) for coding in ("gray", "one-hot")]
    result = tl.verify(*sides)
    assert result.methods == ("matching", "invariant", "induction")
    result.evidence.check()


def test_properties_read_delays_and_may_have_their_own():
    machine = kiss(random_kiss(random.Random(3), states=3), "one-hot").network
    assert tl.verify(machine, holds="onehot(state[0], state[1], state[2])")
    assert len(tl.verify(machine, holds="!state[1]").trace) == 2
    assert tl.verify("next(ack) = req", holds="next(_asked) = req; _asked -> ack")
    assert len(tl.verify("next(ack) = req & !ack", holds="next(_asked) = req; _asked -> ack").trace) == 3


def test_nothing_is_compared_after_an_open_transition():
    partial = kiss(".i 1\n.o 1\n.ilb x\n0 a b -\n0 b b 1\n1 b * 0")
    assert tl.verify(partial, "next(_off) = _off | x; f = !x ^ _off")
    assert len(tl.verify(partial, "f = x | !x").trace) == 2
    with pytest.raises(tl.InputError, match="no row is left"):
        tl.verify(partial, "f = x", assume="x")


def test_the_checker_rejects_a_wrong_induction():
    question = Question(tl.load(counter(2)), tl.load(counter(2, fault_at=3)))
    goals = ["output count0", "output count1"]
    for induction, more, message in [
        (Induction([0, 1, 0, 1]), ["delay 2", "delay 3"], "fails on a row"),
        (Induction([CONSTANT] * 4), [f"delay {d}" for d in range(4)], "fails on a row"),
        (Induction([0, 1, 0, 1], [[1, 2]]), ["delay 2", "delay 3", "cubes"], "fails on a row"),
        (Induction([0, 1, 0, 1], [[1, 2]]), ["delay 2", "delay 3"], "nothing proves"),
        (Induction([0, 1, 0, 1], [[1], [-1]]), [], "initial state"),
        (Induction([0, 1, 0, 1], within=[[-2]]), ["delay 2", "delay 3", "cubes"], "fails on a row"),
        (Induction([0, 1, 0, 1], within=[[2]]), [], "initial state"),
        (Induction([0, 0, 1, 1]), [], "matches itself"),
        (None, [], "no induction"),
    ]:
        evidence = Evidence(question, True, [[0]], [Exhaustive(goals + more)], induction)
        with pytest.raises(tl.ProofError, match=message):
            evidence.check()
    with pytest.raises(tl.ProofError, match="fails on a run"):
        replace(evidence, stages=None).check()


def test_the_command(tmp_path):
    good, bad = tmp_path / "good.blif", tmp_path / "bad.v"
    tl.save(counter(5), good)
    tl.save(counter(5, fault_at=20), bad)
    result = run("verify", good, bad, "--trace", tmp_path / "run.csv")
    assert tl.simulate(bad, rows_file=tmp_path / "run.csv").strings()["count0"] == "01" * 10 + "1"
    assert result.exit_code == 1
    assert "at tick 20 of this shortest run" in result.stdout and "ticks 0 to 19: go=1" in result.stdout
    assert json.loads(run("verify", good, bad, "--json").stdout)["checked_ticks"] == 20
    assert "register matching and induction" in run("verify", good, good).stdout
