# The hub is all that the threads of one runtime share: mail for each worker, and
# the jobs that no thread has started. Pool threads await queue 0, and worker i
# awaits queue i + 1.
#
# Nothing in it is counted, so any number of objects may refer to its cell. What
# a job or its result owns travels inside a function made by __once.
#
# It passes views only where Pepper promises them: to a job, from a job's end, and
# from the end of the first task. Any more could hide a stale read.

# Hands a job's result to the task that stands in for it.
type _Delivery = shared (_Task) => void;

struct _Job {
    var next: _Job;
    var body: shared (_Job) => _Delivery;
    var owner: ulong;    # the worker that waits for it
    var stand_in: ulong; # and the number of a task there
    var switch: __cell<_Switch>;
}

# Whether a task from spawn is cancelled. Null if the program never cancels.
struct _Switch {
    var cancelled: bool;
    var runner: _Letter; # tells the task, once it has asked

    # Only the loose build sets these.
    var finished: bool;
    var result: _AnyResult;
    var stop: __cell<_Stop>;
}

# An Event is a Wake that comes from a socket.
enum _Subject { Wake, Event, Cancel, Finish }

struct _Letter {
    var next: _Letter;
    var before: _Letter; # only while it is in a cell's queue
    var hub: __cell<_Hub>;
    var worker: ulong;
    var subject: _Subject;
    var number: ulong;           # Wake and Event: of a ticket. Otherwise of a task
    var switch: __cell<_Switch>; # Cancel: tells the task from a later one with its number
    var delivery: _Delivery;     # Finish

    construct(hub: __cell<_Hub>, worker: ulong, subject: _Subject, number: ulong) {
        this.hub = hub;
        this.worker = worker;
        this.subject = subject;
        this.number = number;
    }
}

struct _Desk {
    var mail: _Line<_Letter>;
    var events: _Line<_Letter>;
    var pinned: _Line<_Job>;
    var has_result: bool; # some of the mail is a Finish
    var vacated: bool;
    var poller: long;

    # These serve balance.pep.
    var hosted: ulong;
    var absent: bool;
    var insists: bool; # its grace has run out, so it takes jobs until none is left
}

struct _Hub {
    var desks: _Desk[];
    var jobs: _Line<_Job>;
    var stopping: bool;
    var working: ulong; # the workers that have started and not vacated their desks

    var calls: _Line<_Job>; # from run_blocking
    var idle: ulong;        # pool threads that no call is meant for
    var room: ulong;        # pool threads that may yet be started
    var queued: ulong;      # calls that no pool thread is meant for

    construct(workers: ulong, blocking_threads: ulong) {
        desks = Array<_Desk>();
        while (desks.count < workers) { desks.append(_Desk()); }
        working = 1;
        room = blocking_threads;
    }

    has_work_for(worker: ulong): bool {
        var desk = desks[worker];
        return !desk.mail.is_empty || !desk.events.is_empty || has_job_for(worker);
    }

    has_job_for(worker: ulong): bool { return !desks[worker].pinned.is_empty || !jobs.is_empty && _is_due_a_job(this, worker); }

    next_job(worker: ulong): _Job {
        var desk = desks[worker];
        if (!desk.pinned.is_empty) { return desk.pinned.pop(); }
        return has_job_for(worker) ? jobs.pop() : __null;
    }

    # The methods that take the hub's own cell are parts of an action on it.

    deliver(cell: __cell<_Hub>, letter: _Letter) {
        var desk = desks[letter.worker];
        if (desk.vacated) { return; }
        if (letter.subject == _Subject.Event) { desk.events.push(letter); } else { desk.mail.push(letter); }
        if (letter.subject == _Subject.Finish) { desk.has_result = true; }
        ring(cell, letter.worker);
    }

    ring(cell: __cell<_Hub>, worker: ulong) {
        __signal(cell, (worker + 1) as int, false);
        _ring_poller(desks[worker]);
    }

    ring_all(cell: __cell<_Hub>) {
        for (var worker in 0..desks.count) { ring(cell, worker); }
    }

    vacate(cell: __cell<_Hub>, worker: ulong) {
        desks[worker].vacated = true;
        working--;
        if (working == 0) { __signal(cell, 0, true); }
    }
}

_post(letter: _Letter) {
    var cell = letter.hub;
    var order = letter.subject == _Subject.Finish ? _RELEASE : _RELAXED;
    __enter(cell).deliver(cell, letter);
    __leave(cell, order);
}

# Queues a job for one worker, or for any if there is no such worker any more.
_post_job(cell: __cell<_Hub>, job: _Job, worker: ulong) {
    var hub = __enter(cell);
    if (worker < hub.desks.count && !hub.desks[worker].vacated) {
        hub.desks[worker].pinned.push(job);
    } else {
        hub.jobs.push(job);
    }
    hub.ring_all(cell);
    __leave(cell, _RELEASE);
}

_open_desks(cell: __cell<_Hub>) {
    var hub = __enter(cell);
    hub.working = hub.desks.count;
    __leave(cell, _RELAXED);
}

_post_stop(cell: __cell<_Hub>) {
    var hub = __enter(cell);
    hub.stopping = true;
    hub.ring_all(cell);
    __leave(cell, _RELEASE);
}

# Runs a job, and gives the letter that reports its end.
_perform(cell: __cell<_Hub>, job: _Job): _Letter {
    var body = job.body;
    job.body = __null;
    __trace("performs", job, 0);
    var delivery = body(job);
    __trace("performs", __default<_Job>(), 0);
    var letter = _Letter(cell, job.owner, _Subject.Finish, job.stand_in);
    letter.delivery = delivery;
    return letter;
}

# Queues a call for the pool, and tells whether the caller must start a thread for it.
_post_call(cell: __cell<_Hub>, call: _Job): bool {
    var hub = __enter(cell);
    hub.calls.push(call);
    var grows = hub.idle == 0 && hub.room > 0;
    if (grows) {
        hub.room--;
    } else if (hub.idle > 0) {
        hub.idle--;
    } else {
        hub.queued++;
    }
    __signal(cell, 0, false);
    __leave(cell, _RELEASE);
    return grows;
}

# The body of a pool thread.
_serve_calls(cell: __cell<_Hub>) {
    var call = _next_call(cell);
    while (call !== __null) {
        var letter = _perform(cell, call);
        if (__uses("ThreadLocal.set")) {
            # The caller may call again before this thread is idle, and get another.
            _post(letter);
            letter = __null;
        }
        _end_call(cell, letter);
        call = _next_call(cell);
    }
}

# Null once every worker has gone.
_next_call(cell: __cell<_Hub>): _Job {
    var hub = __enter(cell);
    while (hub.calls.is_empty && hub.working > 0) { __await(cell, 0, 0); }
    var call = hub.calls.pop();
    __leave(cell, _acquire_if(call !== __null));
    return call;
}

_end_call(cell: __cell<_Hub>, letter: _Letter) {
    var hub = __enter(cell);
    if (letter !== __null) { hub.deliver(cell, letter); }
    if (hub.queued > 0) { hub.queued--; } else { hub.idle++; }
    __leave(cell, _RELEASE);
}
