# A Select as a proof may take it: one step, which fires any arm that is ready.
# Package explore/abstract has the argument, and alone makes _takes_any_arm true.

_takes_any_arm(): bool { return false; }

# A search goes on from this choice only if the arm's action need not wait.
_choose_arm(count: ulong): ulong { return __choose(count as int) as ulong; }

_wait_for_any_arm<E>(select: Select<E>): Result<E> {
    var open = Array<ulong>();
    for (var at in 0..select._arms.count) { open.append(at); }
    while (!open.is_empty) {
        var chosen = _choose_arm(open.count);
        if (select._arms[open[chosen]].attempt(true) == _Readiness.Ready) {
            select._cursor = open[chosen];
            return select._finish(_Readiness.Ready);
        }
        open.remove_at(chosen);
    }
    return select._finish(_Readiness.Closed);
}
