# Each way in which the library ends a program.

main() { expect_equal(1, 2); } # assertion: expect_equal failed\n  actual:   1\n  expected: 2
---
main() { expect_not_equal(1, 1); } # assertion: expect_not_equal failed\n  both: 1
---
main() { expect_true(false); } # assertion: expect_true failed
---
main() { expect_false(true); } # assertion: expect_false failed
---
main() { (1).clamp(3, 2); } # panic: clamp range is empty
---
main() { Result<int>.err("no").value(); } # panic: Result.value on an Err value
---
main() { Result<void>.err("no").value(); } # panic: Result.value on an Err value
---
main() { Result<int>.ok(1).error(); } # panic: Result.error on an Ok value
---
main() { Optional<int>.Empty.value(); } # panic: Optional.value on an Empty optional
---
main() { (0..1).current(); } # panic: Range.current() before next()
---
main() { var r = 0..0; r.next(); r.current(); } # panic: Range.current() past the end
---
main() { var s = "aé"; s[2]; } # panic: String index out of bounds
---
main() { var s = "aé"; s.byte_at(3); } # panic: String byte_at index out of bounds
---
main() { var s = "aé"; s.substr_bytes(2, 2); } # panic: String substr_bytes range out of bounds
---
main() { var s = "aé"; s.substr_bytes(0, 2); } # panic: String substr_bytes splits a code point
---
main() { var s = "aé"; s.split(""); } # panic: String split separator is empty
---
main() { var s = "aé"; s.split_once(""); } # panic: String split_once separator is empty
---
main() { var s = "aé"; s.replace("", "b"); } # panic: String replace pattern is empty
---
main() { var s = "aé"; for (var c in s) { s.append(c); } } # panic: String modified during iteration
---
main() { var a = [1, 2]; a[2]; } # panic: Array index read out of bounds
---
main() { var a = [1, 2]; a[2] = 0; } # panic: Array index write out of bounds
---
main() { var a = [1, 2]; a.insert(3, 0); } # panic: Array insert index out of bounds
---
main() { var a = [1, 2]; a.remove_at(2); } # panic: Array remove index out of bounds
---
main() { var a = [1, 2]; a.clear(); a.pop(); } # panic: Array pop on empty Array
---
main() { var a = [1, 2]; a.clear(); a.first(); } # panic: Array first on empty Array
---
main() { var a = [1, 2]; a.clear(); a.last(); } # panic: Array last on empty Array
---
main() { var a = [1, 2]; a.swap(0, 2); } # panic: Array swap index out of bounds
---
main() { var a = [1, 2]; a.rotate(3); } # panic: Array rotate count out of bounds
---
main() { var a = [1, 2]; a.split_off(3); } # panic: Array split_off index out of bounds
---
main() { var a = [1, 2]; a.drain(1, 0); } # panic: Array drain range out of bounds
---
main() { var a = [1, 2]; a.select_nth(2); } # panic: Array select_nth index out of bounds
---
main() { var a = [1, 2]; a.partial_sort(3); } # panic: Array partial_sort count out of bounds
---
main() { var a = [1, 2]; a.iterate().current(); } # panic: ArrayIterator.current() before next()
---
main() { var a = [1, 2]; for (var n in a) { a[0] = n; } } # panic: Array modified during iteration
---
main() { var a = [1, 2]; for (var n in a) { a.append(a.pop()); a.iterate(); } } # panic: Array modified during iteration
---
main() { var a = [1, 2]; a.retain((n) => a.pop() > 0); } # panic: Array modified during retain
---
main() { var a = [1, 2]; a.sort((x, y) => a.pop()); } # panic: Array modified during sort
---
main() { var a = [1, 2]; a.slice(1, 3); } # panic: Array slice out of bounds
---
main() { var a = [1, 2]; a.slice(0, 1)[1]; } # panic: ArrayView index out of bounds
---
main() { var a = [1, 2]; a.slice(0, 1).slice(0, 2); } # panic: ArrayView slice out of bounds
---
main() { var a = [1, 2]; a.chunks(0); } # panic: ArrayView chunk size is 0
---
main() { var a = [1, 2]; a.windows(0); } # panic: ArrayView chunk size is 0
---
main() { var a = [1, 2]; var v = a.slice(0, 1); a.mutable_slice(0, 1).fill(0); v[0]; } # panic: Array modified while a slice of it is in use
---
main() { var a = [1, 2]; for (var n in a.slice(0, 2)) { a.pop(); } } # panic: Array modified while a slice of it is in use
---
main() { Deque<int>().pop_front(); } # panic: Deque pop_front on empty Deque
---
main() { Deque<int>().pop_back(); } # panic: Deque pop_back on empty Deque
---
main() { Deque<int>().front(); } # panic: Deque front on empty Deque
---
main() { Deque<int>().back(); } # panic: Deque back on empty Deque
---
main() { var a = [1, 2]; Deque<int>(a)[2]; } # panic: Deque index read out of bounds
---
main() { var a = [1, 2]; Deque<int>(a)[2] = 0; } # panic: Deque index write out of bounds
---
main() { var a = [1, 2]; var d = Deque<int>(a); for (var n in d) { d[0] = n; } } # panic: Deque modified during iteration
---
main() { PriorityQueue<int>().pop(); } # panic: PriorityQueue pop on empty PriorityQueue
---
main() { PriorityQueue<int>().peek(); } # panic: PriorityQueue peek on empty PriorityQueue
---
main() { var m = [1: 1]; for (var pair in m) { m[2] = 2; } } # panic: HashMap modified during iteration
---
main() { var a = [1, 2]; var m = HashSet<int>(a); for (var n in m) { m.remove(n); } } # panic: HashSet modified during iteration
---
main() { var a = [1, 2]; var m = Set<int>(a); for (var n in m) { m.insert(9); } } # panic: Map modified during iteration
---
main() { BitSet().insert(-1); } # panic: BitSet insert of a negative value
---
main() { int.parse("1", 37); } # panic: the base must be from 2 to 36
---
main() { var least: char = -128; least.abs(); } # panic: integer overflow in abs
---
import random;
main() { random.next_int(1..1); } # panic: random: empty range
---
import random;
main() { var a = [1, 2]; a.clear(); random.choose(a); } # panic: random: choose from an empty array
---
import text;
main() { var s = "aé"; text.Utf8.code_point_at(s, 3); } # panic: Utf8.code_point_at offset out of bounds
---
import text;
main() { var s = "aé"; text.Utf8.code_point_at(s, 2); } # panic: Utf8.code_point_at found invalid UTF-8
---
import text;
main() { var s = "aé"; text.Utf8.append_code_point(s.bytes(), 0xd800); } # panic: Utf8.append_code_point needs a Unicode scalar value
---
import os;
main() { os.Duration() - os.Duration.from_seconds(1); } # panic: a Duration cannot be negative
---
import async;
main() { var mutex = async.Mutex<String>("a"); with (mutex.lock()) { with (mutex.lock()) {} } } # panic: Mutex.lock: the caller already holds this Mutex
---
import async;
main() { var mutex = async.Mutex<String>("a"); with (mutex.lock()) { mutex.replace("b"); } } # panic: Mutex.lock: the caller already holds this Mutex
---
import async;
main() { var mutex = async.Mutex<String>("a"); mutex.condition().wait(); } # panic: Condition.wait: the caller does not hold the Mutex
---
import async;
main() { var mutex = async.Mutex<String>("a"); mutex.condition().wait_for(1); } # panic: Condition.wait_for: the caller does not hold the Mutex
---
import async;
main() { var mutex = async.Mutex<String>("a"); mutex.condition().wait_while((held) => true); } # panic: Condition.wait_while: the caller does not hold the Mutex
---
import async;
main() { var mutex = async.Mutex<String>("a"); mutex.condition().wait_while_for(1, (held) => true); } # panic: Condition.wait_while_for: the caller does not hold the Mutex
---
import async;
main() { var rwlock = async.RwLock<int>(1); with (rwlock.write()) { rwlock.read(); } } # panic: RwLock.read: the caller holds this RwLock for writing
---
import async;
main() { var rwlock = async.RwLock<int>(1); with (rwlock.write()) { rwlock.replace(2); } } # panic: RwLock.write: the caller already holds this RwLock for writing
---
import async;
main() { var rwlock = async.RwLock<int>(1); with (rwlock.read()) { rwlock.write(); } } # panic: RwLock.write: the caller already holds this RwLock for reading
---
import async;
main() { async.Latch(0).count_down(); } # panic: Latch.count_down: the latch is already open
---
import async;
main() { var once = async.Once(); once.call(() => { once.call(() => {}); }); } # panic: Once.call: the body called 'call' on the Once that is running it
---
import async;
main() { async.Thread.current().join(); } # panic: Thread.join: a thread cannot join itself
---
import async;
const handles = async.Channel<async.Thread>();
join_next() { handles.receive().value().join(); } # panic: Thread.join: a thread cannot join itself
main() { var thread = async.Thread.spawn(join_next); handles.send(thread); thread.join(); }
---
import async;
main() { var t = async.Thread.spawn(() => {}); t.join(); t.join(); } # panic: Thread.join: the thread was already joined, or was not started by Thread.spawn
---
import async;
main() { var me = async.Thread.current(); async.Thread.spawn(() => { me.join(); }).join(); } # panic: Thread.join: the thread was already joined, or was not started by Thread.spawn
---
import async;
main() { async.Atomic<double>(0.0).fetch_add(1.0); } # panic: Atomic: fetch operations need an integer type
---
main() {
    set_panic_hook((message: String, location: String) => { print("replaced"); });
    take_panic_hook()("direct", "");  # out: replaced
    take_panic_hook()("unset", "");
    set_panic_hook((message: String, location: String) => { print($"{message} {location.contains(".pep:")}"); });
    Array<int>().pop(); # out: Array pop on empty Array true # panic: Array pop on empty Array
}
