# Once a task has parked on a real socket, its worker has a poller, and waits there
# instead of on the hub. A simulated worker never has one.

[__Intrinsic] __poller_new(): long {}
[__Intrinsic] __poller_poll(poller: long, waits: bool, timer: __timer) {}
[__Intrinsic] __poller_ring(poller: long) {}
[__Intrinsic] __poller_close(poller: long) {}

# The calling worker's poller, or else the error of making it.
_own_poller(): long {
    if (_worker.poller == 0) {
        var made = __poller_new();
        if (made < 0) { return made; }
        _worker.poller = made;
        __enter(_worker.hub).desks[_worker.index].poller = made;
        __leave(_worker.hub, 0);
    }
    return _worker.poller;
}

# Wakes the tasks whose sockets have become ready. It may wait for that, or a ring, or the first alarm.
_poll(worker: _Worker, waits: bool) {
    if (__uses("_own_poller")) {
        if (worker.poller != 0) { __poller_poll(worker.poller, waits, worker.next_timer()); }
    }
}

_ring_poller(desk: _Desk) {
    if (__uses("_own_poller")) {
        if (desk.poller != 0) { __poller_ring(desk.poller); }
    }
}

_close_poller(worker: _Worker) {
    if (__uses("_own_poller")) {
        if (worker.poller != 0) { __poller_close(worker.poller); }
    }
}
