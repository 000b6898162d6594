# Waiting on a cell in a way that parks a task and blocks a thread; see package std.
#
# A task leaves a letter to itself in the cell, and keeps a ticket with that
# letter's number. Whoever signals the cell takes the letter out and delivers it.

enum _Waited { Ready, Cancelled, TimedOut }

# The letters of the tasks that wait on a cell's two queues, oldest first.
struct _Parked {
    var first: _Line<_Letter>;
    var second: _Line<_Letter>;

    add(queue: int, letter: _Letter) {
        if (queue == 0) { first.push(letter); } else { second.push(letter); }
    }

    take(queue: int, all: bool): _Letter {
        if (queue == 0) { return all ? first.pop_all() : first.pop(); }
        return all ? second.pop_all() : second.pop();
    }

    # Takes out the calling worker's letter with this number, if it is there.
    remove(queue: int, number: ulong): bool {
        var found = false;
        var rest = take(queue, true);
        while (rest !== __null) {
            var letter = rest;
            rest = letter.next;
            letter.next = __null;
            if (letter.number == number && _is_for_this_worker(letter)) { found = true; } else { add(queue, letter); }
        }
        return found;
    }
}

_new_parked(): _Parked {
    if (__uses("run_with")) { return _Parked(); } else { return __null; }
}

struct _Ticket {
    var number: ulong;
    var task: _Task; # null once it has stopped waiting
    var called: bool;
}

_is_for_this_worker(letter: _Letter): bool {
    return _worker !== __null && letter.hub === _worker.hub && letter.worker == _worker.index;
}

# __signal for threads and tasks. Pass the result to _wake after the action.
_signal<S>(cell: __cell<S>, parked: _Parked, queue: int, all: bool): _Letter {
    __signal(cell, queue, all);
    if (__uses("run_with")) { return parked.take(queue, all); } else { return __null; }
}

_wake(letters: _Letter) {
    if (__uses("run_with")) { _deliver_all(letters, true); }
}

# _wake for an outside event, which even the caller's own worker notices only later.
_wake_later(letters: _Letter) {
    if (__uses("run_with")) { _deliver_all(letters, false); }
}

_deliver_all(letters: _Letter, at_once: bool) {
    while (letters !== __null) {
        var letter = letters;
        letters = letter.next;
        letter.next = __null;
        if (!at_once) { letter.subject = _Subject.Event; }
        if (at_once && _is_for_this_worker(letter)) { _worker.honour(letter.number); } else { _post(letter); }
    }
}

# Waits until ready holds, or a task is signalled, or the timer, which may be null,
# fires. The caller must then look for itself, and may find that it has to wait again.
_wait_until<S>(cell: __cell<S>, queue: int, timer: __timer, interruptible: bool, ready: (S) => bool): _Waited {
    if (__uses("run_with")) {
        if (_in_task()) { return _park_until(cell, queue, 0, timer, interruptible, ready); }
    }
    var waited = _Waited.Ready;
    {
        var state = __enter(cell);
        while (!ready(state)) {
            if (timer === __null) {
                __await(cell, queue, 0);
            } else if (!__await_until(cell, queue, timer)) {
                waited = _Waited.TimedOut;
                break;
            }
        }
    }
    __leave(cell, 0);
    return waited;
}

# _wait_until for a task, which cannot go on while anyone has a mark in holders.
_park_until<S>(cell: __cell<S>, queue: int, holders: int, timer: __timer, interruptible: bool, ready: (S) => bool): _Waited {
    var patience = _Patience(timer, interruptible);
    var waited = patience.check();
    if (waited != _Waited.Ready) { return waited; }
    var ticket = _enlist(cell, queue, ready);
    if (ticket === __null) { return waited; }
    while (waited == _Waited.Ready) {
        patience.park(cell, holders);
        if (ticket.called) { return waited; }
        waited = patience.check();
    }
    return _withdraw(cell, queue, ticket) ? waited : _Waited.Ready;
}

# Puts the running task in a queue of the cell. Null if ready holds instead.
_enlist<S>(cell: __cell<S>, queue: int, ready: (S) => bool): _Ticket {
    var ticket: _Ticket;
    {
        var state = __enter(cell);
        if (!ready(state)) {
            ticket = _Ticket();
            ticket.number = _worker.tickets.add(ticket);
            state.parked.add(queue, _Letter(_worker.hub, _worker.index, _Subject.Wake, ticket.number));
        }
    }
    __leave(cell, 0);
    if (ticket !== __null) { ticket.task = _worker.current; }
    return ticket;
}

# Takes the running task out of a queue. False if a signal has done that first; the
# ticket then keeps its number until the letter comes.
_withdraw<S>(cell: __cell<S>, queue: int, ticket: _Ticket): bool {
    ticket.task = __null;
    if (ticket.called) { return false; }
    var found = __enter(cell).parked.remove(queue, ticket.number);
    __leave(cell, 0);
    if (found) { _worker.tickets.remove(ticket.number); }
    return found;
}

# Among the marks of __fiber_awaits: the task is parked, and it waits for another.
const _PARKED = 32;
const _JOINING = 64;

# What can end a wait of the running task, other than what it waits for.
[Value]
struct _Patience {
    var limit: _Limit;
    var interruptible: bool;
    var restless: bool;  # it is to wake for no reason
    var asleep: __timer; # the limit that is no timeout

    construct(timer: __timer, interruptible: bool) {
        this.interruptible = interruptible;
        if (interruptible) { limit = _worker.current.limit; }
        if (timer !== __null) { limit = _Limit(timer, 0, limit); }
    }

    check(): _Waited {
        if (interruptible && _worker.current.is_cancelled()) { return _Waited.Cancelled; }
        return _has_passed(limit) ? _Waited.TimedOut : _Waited.Ready;
    }

    # Gives up the worker until anything wakes the task. The arguments are for reports.
    park<T>(awaited: T, holders: int) {
        var task = _worker.current;
        var timed = limit !== __null;
        if (restless || timed && __any_clock()) { _worker.alarms.restless.append(task); }
        if (timed && !__any_clock()) { _worker.alarms.set(task, limit.earliest()); }
        task.parked = true;
        __fiber_awaits(task.fiber, awaited, holders | _PARKED);
        __fiber_suspend();
        var stirred = task.stirred;
        task.stirred = false;
        if (stirred && !restless) {
            var timers = limit.rivals();
            fire(timers[_pick(timers.count)]);
        } else if (timed && !__any_clock() && __simulated() && limit.has_passed()) {
            fire(limit.earliest());
        }
    }

    fire(timer: __timer) {
        if (timer === asleep) { _sleep_out(timer); } else { _time_out(timer); }
    }
}
