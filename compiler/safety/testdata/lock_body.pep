import async;

struct Job {
    var title: String;
    var tags: String[];
    construct(this.title = "") { tags = Array<String>(); }
    tag(text: String) { tags.append(text); }
    has(text: String): bool { return tags.contains(text); }
}

const titles = async.Mutex<String[]>(Array<String>());
const archive = async.Mutex<String[]>(Array<String>());
const current = async.Mutex<Job>(Job());
const inbox = async.Channel<String>();

keep(list: String[], text: String) { list.append(text); }
keep_twice(list: String[], text: String) { keep(list, text); keep(list, text); }
both(text: String): (String, String) { return (text + "?", text); }

moving_in(text: String, make: () => String) {
    var earlier = "declared before the block";
    with (var list = titles.lock()) {
        list.append(text); # error: 'text' cannot move into the value locked by 'titles' # note: locked here # note: 'String' is not thread-safe, so the locked value cannot share it with the rest of the program; pass 'copy(text)'
        list[0] = earlier; # error: 'earlier' cannot move into
        keep_twice(list, text); # error: 'text' cannot move into # note: 'keep_twice' links it # note: 'keep' links it
        list.append(make()); # error: 'make()' cannot move into
        list.append(text.is_empty ? "none" : text); # error: cannot move into
        var (fresh, same) = both(text);
        list.append(fresh);
        list.append(same); # error: 'same' cannot move into
    }
    with (var job = current.lock()) {
        job.title = text; # error: 'text' cannot move into the value locked by 'current'
        job.tag(text); # error: 'text' cannot move into
        job.tags = [text]; # error: cannot move into
    }
}

moving_out(saved: String[], holder: Job): String {
    var first: String;
    var maybe: String?;
    with (var list = titles.lock()) {
        first = list[0]; # error: 'list[0]' is part of the value locked by 'titles' and cannot outlive the lock # note: no part of the locked value may be kept outside the block; take 'copy(list[0])'
        holder.tags = list; # error: 'list' is part of
        maybe = Optional<String>.Value(list.last()); # error: cannot outlive
        for (var title in list) {
            saved.append(title); # error: 'title' is part of
        }
        var wrapper = Job(list[0]);
        inbox.send(wrapper.title); # error: is not a new value
        var size = () => list.count; # error: closure captures 'list', which is part of the value locked by 'titles'
        return wrapper.title; # error: cannot be returned from the block # note: return 'copy(wrapper.title)' instead
    }
}

two_locks() {
    with (var a = titles.lock()) {
        var between = "new in one block, outside the other";
        with (var b = archive.try_lock()) {
            b.append(a[0]); # error: 'a[0]' is part of the value locked by 'titles' and cannot move into the value locked by 'archive'
            b.append(between); # error: 'between' cannot move into the value locked by 'archive'
            b.append(copy(a[0]));
        } else {
            a.append(between);
        }
    }
}

free_to_cross(text: String, seen: String[]): (String, ulong) {
    var mine = "mine";
    with (var list = titles.lock()) {
        list.append("literal");
        list.append(text + "!");
        list.append($"{text}");
        list.append(copy(text));
        list.append(move(mine));
        list.append(inbox.receive().value());
        keep(list, text.copy());
        list.retain((s: String) => s != text);
        seen.append(list[0].copy());
        var made = "made inside";
        if (list.contains(text)) { return (made, list.count); }
        list.append(made);
        print(list[0]);
    }
    with (var job = current.lock()) {
        job.has(text);
        return (copy(job.title), job.tags.count);
    }
}

file_next(): Result<ulong> {
    with (var list = titles.lock()) {
        list.append(inbox.receive()?);
        return Result<ulong>.Ok(list.count);
    }
}

report(results: async.Channel<Result<ulong>>) { results.send(file_next()); }

# Facts reach through recursion and through every implementation of a trait.
even(list: String[], text: String, n: int) { if (n > 0) { odd(list, text, n - 1); } }
odd(list: String[], text: String, n: int) { even(list, text, n); list.append(text); }

trait Sink { take(text: String); }
struct Counter { var n = 0; take(text: String) { n++; } }
struct Store { var last: String; take(text: String) { last = text; } }
extend Counter with Sink;
extend Store with Sink;

indirect(text: String) {
    var sinks: Sink[] = [Counter(), Store()];
    var counter = Counter();
    with (var list = titles.lock()) {
        even(list, text, 2); # error: 'text' cannot move into
        sinks[0].take(list[0]); # error: 'list[0]' is part of
        counter.take(list[0]);
    }
}

add<T>(lock: async.Mutex<T[]>, item: T) {
    with (var list = lock.lock()) {
        list.append(item); # error: 'item' cannot move into the value locked by 'lock' # note: in 'add<String>'
    }
}

main() {
    add(async.Mutex<int[]>([1]), 2);
    add(titles, "x");
}
