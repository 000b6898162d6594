# The containers of the task runtime. Equal contents give equal memory.

# A queue of objects that have a field "next", each in one queue at a time.
[Value]
struct _Line<T> {
    var first: T;
    var last: T;

    var is_empty: bool { get { return first === __null; } }

    push(item: T) {
        if (first === __null) { first = item; } else { last.next = item; }
        last = item;
    }

    # Null if the queue is empty.
    pop(): T {
        var item = first;
        if (item === __null) { return item; }
        first = item.next;
        item.next = __null;
        if (first === __null) { last = __null; }
        return item;
    }

    # Takes out the item with this many before it.
    pop_at(place: ulong): T {
        if (place == 0) { return pop(); }
        var before = first;
        for (var passed in 1..place) { before = before.next; }
        var item = before.next;
        before.next = item.next;
        item.next = __null;
        if (last === item) { last = before; }
        return item;
    }

    # Gives the first item, with the rest still linked behind it.
    pop_all(): T {
        var items = first;
        first = __null;
        last = __null;
        return items;
    }
}

# Objects under small numbers. In a simulated run each takes the lowest that is free.
struct _Numbered<T> {
    var items: T[]; # the last is never null
    var free: ulong;
    var freed: ulong[]; # on OS threads, where a search for the lowest would cost too much

    construct() {
        items = Array<T>();
        if (!__simulated()) { freed = Array<ulong>(); }
    }

    var is_empty: bool { get { return items.is_empty; } }

    add(item: T): ulong {
        var number = freed === __null ? free : any_free();
        if (number == items.count) { items.append(item); } else { items[number] = item; }
        while (freed === __null && free < items.count && items[free] !== __null) { free++; }
        return number;
    }

    # Some of those freed have since been cut off the end, and perhaps given out again.
    any_free(): ulong {
        while (!freed.is_empty) {
            var number = freed.pop();
            if (number < items.count && items[number] === __null) { return number; }
        }
        return items.count;
    }

    # Null if the number is free.
    at(number: ulong): T {
        if (number < items.count) { return items[number]; }
        return __null;
    }

    remove(number: ulong): T {
        var item = items[number];
        items[number] = __null;
        while (!items.is_empty && items[items.count - 1] === __null) { items.pop(); }
        if (number < free) { free = number; }
        if (freed !== __null && number < items.count) { freed.append(number); }
        return item;
    }
}
