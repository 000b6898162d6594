import async;

const queue = async.Mutex<String[]>(Array<String>());
const spare = async.Mutex<String[]>(Array<String>());
const changed = queue.condition();
const scratch = async.ThreadLocal<String>();

struct Holder {
    var guard: async.MutexGuard<String[]>; # error: can only be the scope of a 'with' block
    construct() {}
}

locked(): async.MutexGuard<String[]> { return queue.lock(); }

strays(c: bool) {
    var guard = queue.lock(); # error: can only be the scope of a 'with' block
    queue.try_lock(); # error: can only be the scope
    with (var list = c ? queue.lock() : spare.lock()) {}
    var kept: String[];
    with (var list = locked()) {
        kept = list; # error: locked by 'locked()'
    }
}

[Isolated]
struct Loan {
    var text = "lent";
    enter(): String { return text; }
}

other_guards(): String {
    var kept: String;
    with (var text = Loan()) {
        kept = text; # error: cannot outlive the lock
    }
    scratch.set(kept); # error: 'kept' is not a new value
    with (var text = scratch.enter()) {
        return text; # error: locked by 'scratch' and cannot be returned
    }
    return "";
}

is_empty(list: String[]): bool { return list.count == 0; }

predicates(wanted: String, saved: String[]) {
    with (var list = queue.lock()) {
        changed.wait_while((items: String[]): bool => !items.contains(wanted));
        changed.wait_while((items: String[]): bool => {
            saved.append(items[0]); # error: 'items[0]' is part of the value locked by 'items' and cannot outlive the lock
            items.append(wanted); # error: 'wanted' cannot move into
            return false;
        });
        changed.wait_while((items: String[]): bool => list.count == 0); # error: closure captures 'list'
        changed.wait_while(is_empty); # error: must be a closure written at the call
    }
}

main() {}
