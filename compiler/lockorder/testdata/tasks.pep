# The bodies of tasks are followed, on whichever worker they run.
import async;

const first = async.Mutex<String>("");
const second = async.Mutex<String>("");

forwards() { with (var a = first.lock()) { with (var b = second.lock()) {} } } # warning: 'first' -> 'second' -> 'first'
backwards() { with (var b = second.lock()) { with (var a = first.lock()) {} } }

main() {
    async.run(() => {
        async.spawn<void>(() => forwards());
        async.spawn_on_each_worker(() => backwards());
    });
}
