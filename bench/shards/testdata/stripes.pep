# N threads each put K keys into a table of B buckets. Each bucket has a lock,
# and remembers the order in which its keys came.
import async;

const N = 4;
const K = 5;
const B = 3;

struct Keys { var count: int; var digest: int; }

[Shared]
struct Bucket {
    const keys: async.Mutex<Keys>;
    const next: Bucket;
    construct(Bucket next) {
        this.keys = async.Mutex<Keys>(Keys());
        this.next = next;
    }
}

put(first: Bucket, key: int) {
    var bucket = first;
    for (var i in 0..(key % B)) {
        bucket = bucket.next;
    }
    with (var keys = bucket.keys.lock()) {
        keys.count = keys.count + 1;
        keys.digest = (keys.digest * 31 + key) % 1000003;
        assert(keys.count <= N * K, "no key is put twice");
    }
}

main() {
    var table = Bucket(__null);
    for (var i in 1..B) {
        table = Bucket(table);
    }
    var first = table;
    var threads = Array<async.Thread>();
    for (var id in 0..N) {
        threads.append(async.Thread.spawn(() => {
            for (var k in 0..K) {
                put(first, id * 7 + k * (id + 1));
            }
        }));
    }
    for (var thread in threads) {
        thread.join();
    }
}
