# Waiting on a cell in a way that parks a task and blocks a thread; see package std.
#
# A task leaves a letter to itself in the cell, and keeps a ticket with that
# letter's number. Whoever signals the cell takes the letter out and delivers it.

# Tells a tracer of a built program what the caller does; see ir.Doing.
[__Intrinsic] __trace<T>(doing: __text, object: T, queue: int) {}

enum _Waited { Ready, Cancelled, TimedOut }

# The letters of the tasks in one queue, oldest first. Any can leave at once.
[Value]
struct _Letters {
    var line: _Line<_Letter>;

    add(letter: _Letter) {
        letter.before = line.last;
        line.push(letter);
    }

    take(all: bool): _Letter {
        var taken = all ? line.pop_all() : line.pop();
        if (!line.is_empty) { line.first.before = __null; }
        var letter = taken;
        while (letter !== __null) {
            letter.before = __null;
            letter = letter.next;
        }
        return taken;
    }

    # Takes out the letter of the calling worker's ticket, if it is there.
    remove(ticket: _Ticket): bool {
        var letter = ticket.letter;
        if (letter === __null) {
            letter = line.first;
            while (letter !== __null && (letter.number != ticket.number || !_is_for_this_worker(letter))) { letter = letter.next; }
        }
        if (letter === __null || letter.before === __null && letter !== line.first) { return false; }
        if (letter.before === __null) { line.first = letter.next; } else { letter.before.next = letter.next; }
        if (letter.next === __null) { line.last = letter.before; } else { letter.next.before = letter.before; }
        return true;
    }
}

# The tasks that wait on a cell's two queues, or at its door.
struct _Parked {
    var first: _Letters;
    var second: _Letters;
    var outside: _Letters;
    var occupied: bool; # see door.pep

    # Puts the running task in a queue.
    enrol(queue: int): _Ticket {
        var ticket = _Ticket();
        ticket.number = _worker.tickets.add(ticket);
        var letter = _Letter(_worker.hub, _worker.index, _Subject.Wake, ticket.number);
        if (!__simulated()) { ticket.letter = letter; }
        if (queue == 0) { first.add(letter); } else if (queue == 1) { second.add(letter); } else { outside.add(letter); }
        return ticket;
    }

    take(queue: int, all: bool): _Letter { return queue == 0 ? first.take(all) : queue == 1 ? second.take(all) : outside.take(all); }
    remove(queue: int, ticket: _Ticket): bool { return queue == 0 ? first.remove(ticket) : second.remove(ticket); }
}

_new_parked(): _Parked {
    if (__uses("run_with")) { return _Parked(); } else { return __null; }
}

struct _Ticket {
    var number: ulong;
    var task: _Task; # null once it has stopped waiting
    var called: bool;
    var letter: _Letter; # only on OS threads: the checker lets no thread refer into a cell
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
    __leave(cell, _RELAXED);
    return waited;
}

# _wait_until for a task, which cannot go on while anyone has a mark in holders.
_park_until<S>(cell: __cell<S>, queue: int, holders: int, timer: __timer, interruptible: bool, ready: (S) => bool): _Waited {
    var patience = _Patience(timer, interruptible);
    var waited = patience.check();
    return waited == _Waited.Ready ? _park_in_queue(cell, queue, holders, patience, ready) : waited;
}

# _park_until for a task whose patience has not run out. Unless the result is Ready, the
# task has left the queue without a signal.
_park_in_queue<S>(cell: __cell<S>, queue: int, holders: int, patience: _Patience, ready: (S) => bool): _Waited {
    var waited = _Waited.Ready;
    var ticket = _enlist(cell, queue, ready);
    if (ticket === __null) { return waited; }
    while (waited == _Waited.Ready) {
        __trace("queues", cell, queue);
        patience.park(cell, holders);
        if (ticket.called) { return waited; }
        waited = patience.check();
    }
    return _withdraw(cell, queue, ticket) ? waited : _Waited.Ready;
}

# Parks the running task until its ticket is called, whatever else happens.
_park_for<S>(ticket: _Ticket, cell: __cell<S>, holders: int) {
    var patience = _Patience(__null, false);
    ticket.task = _worker.current;
    while (!ticket.called) { patience.park(cell, holders); }
}

# Puts the running task in a queue of the cell. Null if ready holds instead.
_enlist<S>(cell: __cell<S>, queue: int, ready: (S) => bool): _Ticket {
    var ticket: _Ticket;
    {
        var state = __enter(cell);
        if (!ready(state)) { ticket = state.parked.enrol(queue); }
    }
    __leave(cell, _RELAXED);
    if (ticket !== __null) { ticket.task = _worker.current; }
    return ticket;
}

# Takes the running task out of a queue. False if a signal has done that first; the
# ticket then keeps its number until the letter comes.
_withdraw<S>(cell: __cell<S>, queue: int, ticket: _Ticket): bool {
    ticket.task = __null;
    if (ticket.called) { return false; }
    var found = __enter(cell).parked.remove(queue, ticket);
    __leave(cell, _RELAXED);
    if (found) { _worker.tickets.remove(ticket.number); }
    return found;
}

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
        if (timed && !__any_clock()) {
            var timer = limit.earliest();
            _worker.alarms.set(task, timer);
            __trace("limits", timer, 0);
        }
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
