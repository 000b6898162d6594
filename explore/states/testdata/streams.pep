# origin: dart http2 97
# Streams share one connection and its flow-control window. A viewer resets its stream
# after the first frame. Frames that were already on their way are dropped without
# being delivered, and are credited all the same.

import async;
import io;

const VIEWERS = 3;
const CLIPS = 3;
const FRAMES = 4;
const FRAME_BYTES = 4096;
const WINDOW = 32768;

struct Sender {
    var window: int = WINDOW;
    var live: Set<int> = Set<int>();
}

const sender = async.Mutex<Sender>(Sender());
const changed = sender.condition();
const outgoing = async.Channel<String>(4);

play(id: int) {
    for (var frame in 0..FRAMES) {
        with (var s = sender.lock()) {
            while (s.live.contains(id) && s.window < FRAME_BYTES) { changed.wait(); }
            if (!s.live.contains(id)) { return; }
            s.window -= FRAME_BYTES;
        }
        outgoing.send($"DATA {id} {frame}");
    }
    with (var s = sender.lock()) { s.live.remove(id); }
}

serve(stream: io.TcpStream) {
    async.Task<void>.spawn_local(() => {
        for (var frame in outgoing) { stream.print_line(frame); }
    });
    for (var line in stream.lines()) {
        if (line.is_err()) { break; }
        var words = line.value().split(" ");
        var number = int.parse(words[1]).value();
        with (var s = sender.lock()) {
            if (words[0] == "OPEN") {
                s.live.insert(number);
                async.spawn<void>(() => { play(number); });
            } else if (words[0] == "RESET") {
                s.live.remove(number);
            } else {
                s.window += number;
                assert(s.window <= WINDOW, "no byte is credited twice");
            }
            changed.notify_all();
        }
    }
}

struct Client {
    var stream: io.TcpStream;
    var next_id: int = 1;
    var inboxes: Map<int, async.Channel<int>> = Map<int, async.Channel<int>>();
    construct(stream: io.TcpStream) { this.stream = stream; }

    read_frames() {
        for (var line in stream.lines()) {
            if (line.is_err()) { return; }
            var words = line.value().split(" ");
            var id = int.parse(words[1]).value();
            if (inboxes.contains(id)) { inboxes[id].send(int.parse(words[2]).value()); }
            stream.print_line($"CREDIT {FRAME_BYTES}");
        }
    }

    watch(frames: int) {
        var id = next_id;
        next_id += 2;
        var inbox = async.Channel<int>();
        inboxes[id] = inbox;
        stream.print_line($"OPEN {id}").value();
        for (var frame in 0..frames) { expect_equal(inbox.receive().value(), frame); }
        inboxes.remove(id);
        if (frames < FRAMES) { stream.print_line($"RESET {id}").value(); }
    }
}

main(): int {
    async.run(() => {
        var listener = io.TcpListener.bind(io.SocketAddress.parse("127.0.0.1:0").value()).value();
        async.Task<void>.spawn_local(() => { serve(listener.accept().value().0); });
        var client = Client(io.TcpStream.connect(listener.local_address().value()).value());
        async.Task<void>.spawn_local(() => { client.read_frames(); });
        var viewers = Array<async.Task<void>>();
        for (var viewer in 0..VIEWERS) {
            viewers.append(async.Task<void>.spawn_local(() => {
                for (var clip in 1..CLIPS) { client.watch(1); }
                client.watch(FRAMES);
            }));
        }
        for (var viewer in viewers) { viewer.join(); }
    });
    return 0;
}
