# A worker runs the tasks of one thread. All of it is private to that thread, so
# switching between its tasks costs no steps.

[ThreadLocal]
var _worker: _Worker;

_in_task(): bool {
    if (__uses("run_with")) { return _worker !== __null && _worker.current !== __null; } else { return false; }
}

# Pepper's busy workers look for outside events after this many turns.
const _TURNS_PER_LOOK: ulong = 61;

# To count that far would multiply the states. A simulated worker may look after
# any turn instead, once it has been idle or has had this many.
const _CERTAIN_TURNS: ulong = 8;

# If a shutdown wakes more tasks than this, the first run in order.
const _MOST_TIES: ulong = 8;

# Under the idle clock, this many yields take a millisecond.
const _YIELDS_PER_MILLISECOND: ulong = 1000;

# What a look for outside events takes.
enum _Look {
    Idle,    # one of those below; in a search, each that Pepper could come to
    First,   # the mail, or else one job, or else the events
    Sockets, # only the events, as when they end a worker's sleep
    Busy,    # the mail, one job and the events
}

trait _AnyTask {}

struct _Task {
    var next: _Task; # in the ready queue
    var number: ulong;
    var fiber: __fiber;   # null in a stand-in for a job, and once finished
    var handle: _AnyTask; # of a stand-in, until the result is in it
    var job: _Job;        # of a stand-in on OS threads, for a tracer
    var switch: __cell<_Switch>;
    var joiners: _Task[];
    var locals: _Locals;
    var limit: _Limit; # of the innermost timeout block
    var alarm: _Alarm;
    var parked: bool;
    var tied: bool;    # it may run before the task ahead of it in the ready queue
    var stirred: bool; # it was restless, and woke by itself
    var struck: bool;  # a fault has cancelled it
    var cancelled: bool;
    var finished: bool;

    is_cancelled(): bool {
        if (__uses("Task.cancel")) {
            if (!cancelled && switch !== __null) { cancelled = _read_switch(switch, number); }
        }
        return cancelled;
    }
}

struct _Worker {
    var hub: __cell<_Hub>;
    var index: ulong;
    var workers: ulong;
    var backend: Backend;
    var stack_size: ulong;
    var poller: long;

    var current: _Task; # null between turns
    var ready: _Line<_Task>;
    var dozer: _Task; # joins the ready queue just before the next turn
    var tasks: _Numbered<_Task>; # all that have not finished
    var stand_ins: _Numbered<_Task>; # apart, so that no task's number depends on when a result came
    var tickets: _Numbered<_Ticket>;
    var alarms: _Alarms;
    var threads: Thread[]; # the workers and pool threads that it started
    var jobs: ulong;       # how many of its tasks run a job or stand in for one
    var hosted: ulong;     # on OS threads, how many run one
    var grace: __timer;    # see balance.pep
    var patience: ulong;   # turns until it looks for outside events
    var yields: ulong;     # towards the next millisecond of the idle clock
    var alone: bool;       # the other workers have yet to start
    var stopping: bool;

    construct(hub: __cell<_Hub>, index: ulong, workers: ulong, backend: Backend, stack_size: ulong) {
        this.hub = hub;
        this.index = index;
        this.workers = workers;
        this.backend = backend;
        this.stack_size = stack_size;
        tasks = _Numbered<_Task>();
        stand_ins = _Numbered<_Task>();
        tickets = _Numbered<_Ticket>();
        alarms = _Alarms();
        threads = Array<Thread>();
        alone = index == 0;
        patience = __simulated() ? _CERTAIN_TURNS : _TURNS_PER_LOOK;
    }

    # Queues a task. Its body comes from __once.
    start(body: (_Task) => void): _Task {
        var task = _Task();
        task.number = tasks.add(task);
        var name: __text = "task";
        if (__simulated()) { name = __text_concat("task#", __text_of_ulong(task.number + 1, 10)); }
        task.fiber = __fiber_new(() => {
            __stack_size(_worker.stack_size);
            body(_worker.current);
            _worker.finish(_worker.tasks.remove(_worker.current.number));
        }, name);
        ready.push(task);
        return task;
    }

    finish(task: _Task) {
        task.finished = true;
        task.fiber = __null;
        task.switch = __null;
        task.number = 0;
        if (task.joiners === __null) { return; }
        for (var joiner in task.joiners) { unpark(joiner); }
        task.joiners = __null;
    }

    unpark(task: _Task) {
        if (!task.parked) { return; }
        task.parked = false;
        alarms.clear(task);
        __fiber_awaits(task.fiber, task.fiber, 0);
        ready.push(task);
    }

    cancel(task: _Task) {
        task.cancelled = true;
        unpark(task);
    }

    stir(at: ulong) {
        var task = alarms.restless[at];
        task.stirred = true;
        unpark(task);
    }

    stop() {
        if (stopping) { return; }
        stopping = true;
        var last = ready.last;
        for (var task in tasks.items) {
            if (task !== __null) { cancel(task); }
        }
        tie_after(last);
    }

    # Lets the ready tasks behind this one, or all if it is null, run in any order.
    tie_after(last: _Task) {
        var task = last === __null ? ready.first : last.next;
        while (__simulated() && task !== __null && task.next !== __null) {
            task = task.next;
            task.tied = true;
        }
    }

    # To choose only when a turn comes makes a state of each subset, not of each order.
    next_ready(): _Task {
        var ties: ulong = 1;
        var other = ready.first.next;
        while (other !== __null && other.tied && ties <= _MOST_TIES) {
            ties++;
            other = other.next;
        }
        var task = ready.pop_at(ties > _MOST_TIES ? 0 : _pick(ties));
        task.tied = false;
        if (ties > 1) { ready.first.tied = false; }
        return task;
    }

    var is_idle: bool { get { return ready.is_empty && dozer === __null; } }

    # Ends the turn of a task that is still ready. A poll would stop the idle clock
    # for ever, so it takes time. Beside other threads that would multiply the states,
    # and let a limit pass before they had run.
    pause() {
        if (__simulated() && alarms.first !== __null && !_accompanied) {
            yields = (yields + 1) % _YIELDS_PER_MILLISECOND;
            if (yields == 0) { _sleep_out(__timer_new(1)); }
        }
        __fiber_suspend();
    }

    # Runs tasks until the runtime has stopped and none is left here.
    work() {
        while (true) {
            if (_may_fail(_CANCEL)) { _cancel_by_fault(this); }
            ring_alarms();
            if (dozer !== __null) { ready.push(dozer); }
            dozer = __null;
            if (!ready.is_empty) {
                turn();
            } else if (!rest()) {
                return;
            }
        }
    }

    ring_alarms() {
        var task = alarms.due();
        while (task !== __null) {
            unpark(task);
            task = alarms.due();
        }
        if (is_idle && !hears_outside()) { return; } # rest has the same choices
        var choice = _pick(alarms.restless.count + 1);
        while (choice > 0) {
            stir(choice - 1);
            choice = _pick(alarms.restless.count + 1);
        }
    }

    turn() {
        current = next_ready();
        __fiber_resume(current.fiber);
        current = __null;
        if (!_has_outside()) { return; }
        if (patience > 0) { patience--; }
        if (patience > 0) {
            return;
        } else if (!__simulated()) {
            patience = _TURNS_PER_LOOK;
            collect(_Look.Busy, false, false);
            _poll(this, false);
        } else if (!is_idle && hears_outside() && glance() && _notices_early()) {
            collect(_Look.Busy, false, false);
        }
    }

    hears_outside(): bool { return _has_outside() && (jobs > 0 || !tickets.is_empty || !alone && workers > 1); }

    # Notices the end of the first task, and tells whether there is more to collect.
    glance(): bool {
        var shared_state = __enter(hub);
        var more = shared_state.has_work_for(index);
        var stops = shared_state.stopping && !stopping;
        __leave(hub, _acquire_if(stops));
        if (stops) { stop(); }
        return more;
    }

    # With no task ready, waits for something to happen. False if nothing is left to do.
    rest(): bool {
        yields = 0;
        var done = stopping && tasks.is_empty && stand_ins.is_empty;
        var stuck = !tasks.is_empty && jobs == 0 && tickets.is_empty && alarms.is_empty;
        var restless = alarms.restless.count;
        var waits = !done && !stuck && restless == 0;
        var found = collect(_Look.Idle, waits && poller == 0, done);
        if (__simulated()) { patience = 0; }
        if (found) { return true; }
        _poll(this, waits);
        if (stuck) { __fail("async.run: every task is waiting for another task and none can continue"); }
        if (restless > 0) { stir(_pick(restless)); }
        return !done;
    }

    # Looks for outside events, and tells whether it found any. If there are none, it
    # waits until the first alarm, or vacates its desk, or does neither.
    collect(look: _Look, waits: bool, vacates: bool): bool {
        var shared_state = __enter(hub);
        weigh(shared_state);
        while (waits && !shared_state.has_work_for(index) && shared_state.stopping == stopping) {
            var timer = next_timer();
            if (timer === __null) {
                __await(hub, (index + 1) as int, 0);
            } else if (!__await_until(hub, (index + 1) as int, timer)) {
                break;
            }
            weigh(shared_state);
        }
        var desk = shared_state.desks[index];
        var (has_mail, has_job, has_events) = (!desk.mail.is_empty, shared_state.has_job_for(index), !desk.events.is_empty);
        if (look == _Look.Idle && __simulated() && (has_events ? has_mail || has_job : has_mail && has_job && patience == 0)) {
            __leave(hub, _RELAXED);
            return collect(choose_look(has_events), false, vacates);
        }
        var mail: _Letter;
        var job: _Job;
        var events: _Letter;
        var has_result = false;
        if (look != _Look.Sockets) {
            (mail, has_result) = (desk.mail.pop_all(), desk.has_result);
            desk.has_result = false;
            if (look == _Look.Busy || !has_mail) { job = shared_state.next_job(index); }
            if (job !== __null && !__simulated()) { _count_job(shared_state, hub, index); }
        }
        if (look == _Look.Busy || mail === __null && job === __null) { events = desk.events.pop_all(); }
        var stops = shared_state.stopping && !stopping;
        var found = stops || has_mail || has_job || has_events;
        var order = _acquire_if(stops || has_result || job !== __null);
        if (vacates && !found) { shared_state.vacate(hub, index); }
        __leave(hub, order);
        if (stops) { stop(); }
        read_all(mail);
        if (__uses("_start_job")) {
            if (job !== __null) { adopt(job); }
        }
        read_all(events);
        return found;
    }

    weigh(shared_state: _Hub) {
        if (__uses("_start_job")) {
            if (!__simulated()) { _weigh(shared_state, this); }
        }
    }

    # What ends a rest if nothing else does. Null if there is nothing.
    next_timer(): __timer {
        if (alarms.first === __null) { return grace; }
        return grace !== __null && __timer_before(grace, alarms.first.timer) ? grace : alarms.first.timer;
    }

    # A busy look may fall due just as the ready queue runs empty.
    choose_look(has_events: bool): _Look {
        if (patience == 0 && _notices_early()) { return _Look.Busy; }
        return has_events && _pick(2) == 1 ? _Look.Sockets : _Look.First;
    }

    read_all(letters: _Letter) {
        while (letters !== __null) {
            var letter = letters;
            letters = letter.next;
            read(letter);
        }
    }

    read(letter: _Letter) {
        if (letter.subject == _Subject.Wake || letter.subject == _Subject.Event) {
            honour(letter.number);
            return;
        }
        if (letter.subject == _Subject.Finish) {
            var stand_in = stand_ins.remove(letter.number);
            var delivery = letter.delivery;
            delivery(stand_in);
            jobs--;
            finish(stand_in);
            return;
        }
        var task = tasks.at(letter.number);
        if (task !== __null && task.switch === letter.switch) { cancel(task); }
    }

    # Wakes the holder of a ticket, if it still waits.
    honour(number: ulong) {
        var ticket = tickets.remove(number);
        ticket.called = true;
        if (ticket.task !== __null) { unpark(ticket.task); }
    }

    adopt(job: _Job) {
        jobs++;
        if (!__simulated()) { hosted++; }
        var task = start(__once((self: _Task) => {
            var letter = _perform(_worker.hub, job);
            _release_task_locals();
            if (self.struck) { letter.delivery = _as_cancelled(letter.delivery); }
            _worker.jobs--;
            if (!__simulated()) { _worker.hosted--; }
            _post(letter);
        }));
        task.switch = job.switch;
        task.cancelled = stopping;
    }
}

# Whether the program has anything that could send a worker mail or a job.
_has_outside(): bool {
    if (__uses("_start")) { return true; }
    if (__uses("_wake_later")) { return true; } else { return false; }
}

# Reports know this choice by the function's name.
_notices_early(): bool { return __choose(2) == 1; }

# Tells whether the running task's switch is thrown, and asks for a letter when it is.
_read_switch(cell: __cell<_Switch>, number: ulong): bool {
    var switch = __enter(cell);
    var cancelled = switch.cancelled;
    if (!cancelled && switch.runner === __null) { switch.runner = _Letter(_worker.hub, _worker.index, _Subject.Cancel, number); }
    __leave(cell, _acquire_if(cancelled));
    return cancelled;
}

_throw_switch(cell: __cell<_Switch>) {
    var switch = __enter(cell);
    var letter = switch.runner;
    switch.cancelled = true;
    switch.runner = __null;
    __leave(cell, _RELEASE);
    if (letter === __null) { return; }
    letter.switch = cell;
    _post(letter);
}
