# Time limits, and the alarms that wake parked tasks when one has passed.

# A limit, and the limits of the timeout blocks around it.
struct _Limit {
    var timer: __timer;
    var milliseconds: ulong; # 0 if not known
    var outer: _Limit;
    var older: bool; # it may have begun before those

    construct(timer: __timer, milliseconds: ulong, outer: _Limit) {
        this.timer = timer;
        this.milliseconds = milliseconds;
        this.outer = outer;
    }

    has_passed(): bool { return __timer_fired(timer) || outer !== __null && outer.has_passed(); }

    # Not for the any clock, under which timers have no order.
    earliest(): __timer {
        if (outer === __null) { return timer; }
        var other = outer.earliest();
        return __timer_before(timer, other) ? timer : other;
    }

    # The timers that can be the first to fire under the any clock. One cannot if a
    # limit around it, which began before it, is no longer.
    rivals(): __timer[] {
        var timers = outer === __null ? Array<__timer>() : outer.rivals();
        var around = outer;
        while (around !== __null && around.milliseconds > milliseconds) { around = around.outer; }
        if (around === __null || older) { timers.append(timer); }
        return timers;
    }
}

# Under the any clock, a limit may have passed whenever a task asks.
_has_passed(limit: _Limit): bool {
    if (limit === __null) { return false; }
    if (limit.has_passed()) { return true; }
    if (!__any_clock()) { return false; }
    var timers = limit.rivals();
    var choice = _pick(timers.count + 1);
    if (choice > 0) { _time_out(timers[choice - 1]); }
    return choice > 0;
}

# Reports know a timeout from the end of a sleep by which of these fires the timer.
_time_out(timer: __timer) { __sleep(timer); }
_sleep_out(timer: __timer) { __sleep(timer); }

# The official clock counts milliseconds from the boot, so allow it 30 years.
const _LONGEST_LIMIT: ulong = 18446744073709551615 - 1000000000000;

# A timer for a call that the official runtime turns into a reading of its clock.
_deadline_in(milliseconds: ulong): __timer {
    _check_limit(milliseconds);
    return __timer_new(milliseconds);
}

_check_limit(milliseconds: ulong) {
    if (milliseconds > _LONGEST_LIMIT) { __hazard("endless limit"); }
}

_pick(count: ulong): ulong { return count < 2 ? 0 : __choose(count as int) as ulong; }

struct _Alarm {
    var task: _Task;
    var timer: __timer;
    var earlier: _Alarm;
    var later: _Alarm;
    var tied: bool; # with the earlier one

    # These two serve an _AlarmHeap.
    var place: ulong;
    var serial: ulong;

    precedes(other: _Alarm): bool {
        return __timer_before(timer, other.timer) || serial < other.serial && !__timer_before(other.timer, timer);
    }
}

struct _Alarms {
    var first: _Alarm;
    var last: _Alarm;
    var heap: _AlarmHeap; # on OS threads, in place of the list; first is then its top

    # The tasks that may wake at any moment: those with a limit under the any
    # clock, and those that are to wake spuriously.
    var restless: _Task[];

    construct() {
        restless = Array<_Task>();
        if (!__simulated()) { heap = _AlarmHeap(); }
    }

    var is_empty: bool { get { return first === __null && restless.is_empty; } }

    set(task: _Task, timer: __timer) {
        var alarm = _Alarm();
        alarm.task = task;
        alarm.timer = timer;
        task.alarm = alarm;
        if (heap !== __null) {
            heap.add(alarm);
            first = heap.first;
            return;
        }
        var earlier = last; # most alarms belong at one end or the other
        if (first !== __null && __timer_before(timer, first.timer)) { earlier = __null; }
        while (earlier !== __null && __timer_before(timer, earlier.timer)) { earlier = earlier.earlier; }
        alarm.tied = earlier !== __null && !__timer_before(earlier.timer, timer);
        link(alarm, earlier === __null ? first : earlier.later);
        link(earlier, alarm);
    }

    link(earlier: _Alarm, later: _Alarm) {
        if (earlier === __null) { first = later; } else { earlier.later = later; }
        if (later === __null) { last = earlier; } else { later.earlier = earlier; }
    }

    clear(task: _Task) {
        if (restless.find(task) is Value(at)) { restless.remove_at(at); }
        var alarm = task.alarm;
        if (alarm === __null) { return; }
        task.alarm = __null;
        if (heap !== __null) {
            heap.remove(alarm);
            first = heap.first;
            return;
        }
        if (alarm.later !== __null && !alarm.tied) { alarm.later.tied = false; }
        link(alarm.earlier, alarm.later);
    }

    # The task of the first alarm, or of one that is tied with it; null if none is due.
    due(): _Task {
        var alarm = first;
        if (alarm === __null || !__timer_fired(alarm.timer)) { return __null; }
        var ties: ulong = 1;
        var other = alarm.later;
        while (other !== __null && other.tied) {
            ties++;
            other = other.later;
        }
        for (var skipped in 0.._pick(ties)) { alarm = alarm.later; }
        return alarm.task;
    }
}

# Null outside a task.
_running(): _Task {
    if (__loose()) { return _own_task; } else { return _in_task() ? _worker.current : __null; }
}

export timeout(milliseconds: ulong): Deadline { return Deadline(milliseconds); }

[__Exit]
export struct Deadline {
    var _limit: _Limit;
    var _task: _Task; # from enter to exit

    construct(milliseconds: ulong) {
        _limit = _Limit(_deadline_in(milliseconds), milliseconds, __null);
        if (_running() !== __null) { _limit.outer = _running().limit; }
    }

    destruct { exit(); }

    enter(): Deadline {
        if (_running() === __null) { __fail("async.timeout: not called from a task"); }
        if (_limit.milliseconds == 0 && __any_clock()) { _sleep_out(_limit.timer); }
        exit();
        _task = _running();
        _limit.older = _limit.outer !== _task.limit;
        _limit.outer = _task.limit;
        _task.limit = _limit;
        return this;
    }

    exit() {
        if (_task === __null) { return; }
        _task.limit = _limit.outer;
        _limit.outer = __null;
        _task = __null;
    }

    is_expired(): bool {
        if (_limit.milliseconds == 0) { return true; }
        if (__loose()) { return _may_have_passed(_limit.timer); }
        # Time passes only between steps, so this is one, though it has nothing to choose.
        if (__simulated() && __draws() && !__any_clock() && !__timer_fired(_limit.timer)) { __choose(1); }
        return _has_passed(_Limit(_limit.timer, 0, __null));
    }
}
