# The alarms of a worker on an OS thread, as a binary heap. A simulated worker keeps a
# sorted list instead, which is slower to add to, but equal whenever its contents are.

struct _AlarmHeap {
    var alarms: _Alarm[] = Array<_Alarm>();
    var added: ulong;

    var first: _Alarm { get { return alarms.is_empty ? __null : alarms[0]; } }

    add(alarm: _Alarm) {
        alarm.serial = added++;
        alarms.append(alarm);
        settle(alarm, alarms.count - 1);
    }

    remove(alarm: _Alarm) {
        var last = alarms.pop();
        if (last !== alarm) { settle(last, alarm.place); }
    }

    # Moves an alarm up or down from a free place to where it belongs.
    settle(alarm: _Alarm, free: ulong) {
        while (free > 0 && alarm.precedes(alarms[(free - 1) / 2])) { free = fill(free, (free - 1) / 2); }
        while (2 * free + 1 < alarms.count) {
            var child = 2 * free + 1;
            if (child + 1 < alarms.count && alarms[child + 1].precedes(alarms[child])) { child++; }
            if (!alarms[child].precedes(alarm)) { break; }
            free = fill(free, child);
        }
        alarms[free] = alarm;
        alarm.place = free;
    }

    # Gives the place that is free afterwards.
    fill(free: ulong, source: ulong): ulong {
        alarms[free] = alarms[source];
        alarms[free].place = free;
        return source;
    }
}
