"""Questions with delays: register matching, bounded search, k-induction and learnt invariants."""
