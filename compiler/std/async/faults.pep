# Injected faults: how one is chosen and counted, and the class that cancels tasks.
# Module io has the others. Unless a search asks for a class, its code takes no step.
#
# A fault is a choice whose answer 0 is no fault. Only after another answer does the
# thread go to the cell that counts them, so calls that do not fail stay independent. If
# the count is used up it goes on as after answer 0. The cell passes no views.

# How many faults a run may have; 0 if none is of these classes, and on OS threads.
[__Intrinsic] __fault_limit(classes: int): int {}

# __choose, for a choice that a random scheduler should seldom answer with more than 0.
[__Intrinsic] __choose_fault(count: int): int {}

# Reports know each fault by its name here (trace/faults.go). Those that one call
# chooses among are consecutive, with the ones that it cannot always have last.
enum _Fault {
    none,
    connect_refused,
    accept_fails,
    read_reset, read_lost,
    wait_reset,
    write_reset, write_lost, write_cut, write_short,
    small_buffers,
    connect_unanswered,
    silent_for_ever, silent_briefly, silent_for_a_second, silent_for_a_minute,
    open_fails,
    disk_full, disk_fills,
    sync_fails,
    rename_fails,
    cancel,
}

struct _FaultCount {
    var spent: int;
    var errors: long[]; # that they cause, which only a test needs to know
}

const _fault_count = _new_fault_count();

_new_fault_count(): __cell<_FaultCount> {
    if (!_may_fail(_ANY_FAULT)) { return __null; }
    return __cell_new(_FaultCount());
}

_may_fail(classes: int): bool { return __simulated() && __fault_limit(classes) > 0; }

# One of the count faults from first on, or none. They cause the error, if that is not 0.
_fault(kind: int, first: _Fault, count: int, error: long): _Fault {
    var answer = _pick_fault(kind, count, error);
    return answer == 0 ? _Fault.none : _injected(_Fault.from_value(first as int + answer - 1).ok_or(first));
}

# From 1 to count, or 0 for no fault.
#
# One more answer spends a fault on nothing. A livelock is a set of states with no way
# out, and a fault would count as one; this way the search also meets each state with
# no fault left, so progress never rests on a fault.
_pick_fault(kind: int, count: int, error: long): int {
    if (count == 0 || !_may_fail(kind)) { return 0; }
    var answer = __choose_fault(count + 2);
    return answer > 0 && _spend_fault(answer <= count ? error : 0) && answer <= count ? answer : 0;
}

_spend_fault(error: long): bool {
    var faults = __enter(_fault_count, _SPENDS);
    var allowed = faults.spent < __fault_limit(_ANY_FAULT);
    if (allowed) { faults.spent++; }
    [BuildOption(TEST)] {
        if (allowed && error != 0) { _record_error(faults, error); }
    }
    __leave(_fault_count, _RELAXED);
    return allowed;
}

_injected(fault: _Fault): _Fault {
    __note(fault);
    return fault;
}

_record_error(faults: _FaultCount, error: long) {
    if (faults.errors === __null) { faults.errors = Array<long>(); }
    if (!faults.errors.contains(error)) { faults.errors.append(error); }
}

# Whether one of the run's faults so far causes this error.
_was_injected(error: long): bool {
    if (!_may_fail(_ANY_FAULT)) { return false; }
    var found = false;
    {
        var faults = __enter(_fault_count);
        found = faults.errors !== __null && faults.errors.contains(error);
    }
    __leave(_fault_count, _RELAXED);
    return found;
}

# As module io numbers it.
const _TASK_CANCELLED = -125;

# Result.value asks these. Module io has another.
_is_injected<E>(error: E): bool { return false; }
_is_injected(error: Error): bool { return error.message == "the task was cancelled" && _was_injected(_TASK_CANCELLED); }
_is_injected(error: TaskError): bool { return error.is_cancelled() && _was_injected(_TASK_CANCELLED); }

# Tells reports which task a cancel is for.
[Value]
struct _Victim {
    var number: ulong;

    construct(this.number = 0) {}
}

# Between two turns, cancels any of a worker's tasks, as another task could. Those that
# have yet to start are waiting too, for their first turn.
[__Sealed]
_cancel_by_fault(worker: _Worker) {
    while (true) {
        var exposed = Array<_Task>();
        for (var task in worker.tasks.items) {
            if (task !== __null && !task.cancelled && !_is_first(worker, task)) { exposed.append(task); }
        }
        var answer = _pick_fault(_CANCEL, exposed.count as int, _TASK_CANCELLED);
        if (answer == 0) { return; }
        var task = exposed[answer - 1];
        _injected(_Fault.cancel);
        __note(_Victim(task.number + 1));
        task.struck = true;
        worker.cancel(task);
    }
}

_is_first(worker: _Worker, task: _Task): bool { return worker.index == 0 && task.number == 0 && !worker.stopping; }

# The result of a job whose task a fault has cancelled, so that joining it fails.
_as_cancelled(delivery: _Delivery): _Delivery {
    return __once<_Delivery>((stand_in: _Task) => {
        delivery(stand_in);
        stand_in.cancelled = true;
    });
}
