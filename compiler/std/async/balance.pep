# Spreads the tasks from spawn over the workers, on OS threads. A task never moves, so
# the worker that happens to be awake in a burst of connections would keep them all.
#
# A worker leaves a job to those that host fewer. If they do not come for it in time, they
# count as absent until they next look, so a busy or blocked worker holds no job up for long.

# How many more tasks than the lightest a worker may host, and still take one.
const _SLACK: ulong = 2;

# How long it leaves jobs to others, in milliseconds: a few of the kernel's time slices.
const _GRACE: ulong = 20;

_is_due_a_job(hub: _Hub, worker: ulong): bool {
    var own = hub.desks[worker];
    if (own.hosted < _SLACK || own.insists) { return true; }
    for (var i in 0..hub.desks.count) {
        var other = hub.desks[i];
        if (!other.vacated && !other.absent && other.hosted + _SLACK <= own.hosted) { return false; }
    }
    return true;
}

# Part of each look at the hub. It starts the worker's grace, or ends it.
_weigh(hub: _Hub, worker: _Worker) {
    var own = hub.desks[worker.index];
    own.hosted = worker.hosted;
    own.absent = false;
    if (hub.jobs.is_empty) { own.insists = false; }
    if (hub.jobs.is_empty || _is_due_a_job(hub, worker.index)) {
        worker.grace = __null;
    } else if (worker.grace === __null) {
        worker.grace = __timer_new(_GRACE);
    } else if (__timer_fired(worker.grace)) {
        worker.grace = __null;
        own.insists = true;
        for (var other in hub.desks) { other.absent = other !== own; }
    }
}

# Part of the action in which a worker takes a job: others may be due the next.
_count_job(hub: _Hub, cell: __cell<_Hub>, worker: ulong) {
    var own = hub.desks[worker];
    own.hosted++;
    if (!hub.jobs.is_empty && !_is_due_a_job(hub, worker)) { hub.ring_all(cell); }
}
