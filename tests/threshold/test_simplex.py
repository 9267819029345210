import highspy
import numpy as np

from threshlogic.threshold import simplex


def highs_optimum(bits, target, cost):
    model = highspy.Highs()
    model.silent()
    up, down = model.addVariables(len(cost)), model.addVariables(len(cost))
    for row, value in zip(bits.T, target):
        total = sum(up[j] - down[j] for j in np.flatnonzero(row))
        if value < 2:
            model.addConstr(total >= 0 if value else total <= -1)
    model.minimize(sum(float(c) * (u + d) for c, u, d in zip(cost, up, down)))
    return model.getObjectiveValue() if model.getModelStatus() == highspy.HighsModelStatus.kOptimal else None


def test_optima_agree_with_highs_also_after_a_ban():
    rng = np.random.default_rng(0)
    outcomes = set()
    for _ in range(60):
        bits = rng.integers(0, 2, (9, 18), np.uint8)
        bits[0] = 1
        rows = simplex.Rows(bits, rng.integers(0, 3, 18, np.uint8))
        lp = simplex.new_simplex(9, 18)
        lp.signal[:], lp.cost[:] = range(9), rng.uniform(0.5, 2, 9)
        simplex.restart(lp, 9)
        for kept in (9, 8):
            lp.banned[kept:] = 1
            status = simplex.solve(lp, 9, rows, 18, np.inf, 1000)
            expected = highs_optimum(bits[:kept], rows.target, lp.cost[:kept])
            outcomes.add(status)
            if expected is None:
                assert status == simplex.INFEASIBLE
                break
            assert status == simplex.SOLVED
            assert abs(lp.cost @ abs(lp.weight) - expected) < 1e-6
    assert outcomes == {simplex.SOLVED, simplex.INFEASIBLE}
