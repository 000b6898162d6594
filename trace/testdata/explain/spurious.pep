import async;

struct Door { var open: bool; }

const door = async.Mutex<Door>(Door());
const opened = door.condition();

main(): int {
    var porter = async.Thread.spawn(() => {
        with (var d = door.lock()) { d.open = true; opened.notify_one(); }
    });
    with (var d = door.lock()) {
        if (!d.open) { opened.wait(); }
        assert(d.open, "the door is open");
    }
    return 0;
}

#> assertion failed: the door is open, at line 14
#> 9 main: spawn porter
#> 12 main: door.lock(); takes
#> 13 main: opened.wait(); frees door; door holds Door(false)
#> 13 main: wake from opened (spurious); takes door
#> 14 main: fail; door holds Door(false)
#> this needs a spurious wakeup: main wakes from opened at spurious.pep:13 although no thread notified it, so a wait must be in a loop that tests its condition
