# expect: verified --clock idle
# A ball bounces at one frame a second, and is drawn every ten minutes for an hour.
# Under --clock idle the hour takes a moment, and each drawing shows an exact frame.
# Under the default clock nothing orders the sleeps, and the assertion can fail.
import async;

const FRAME: ulong = 1000; # milliseconds
const TEN_MINUTES: ulong = 600000;
const WIDTH: ulong = 14;

struct Scene {
    var frame: ulong;

    draw(): String {
        var phase = frame % (2 * WIDTH);
        var ball = phase < WIDTH ? phase : 2 * WIDTH - phase;
        var line = "|";
        for (var x in 0..WIDTH + 1) {
            line += x == ball ? "o" : " ";
        }
        return line + "|";
    }
}

animate(scene: Scene) {
    async.sleep(FRAME);
    while (!async.is_cancelled()) {
        scene.frame++;
        async.sleep(FRAME);
    }
}

main(): int {
    async.run(() => {
        var scene = Scene();
        async.Task<void>.spawn_local(() => { animate(scene); });
        async.sleep(FRAME / 2); # to draw between two frames
        for (var shot in (1 as ulong)..7) {
            async.sleep(TEN_MINUTES);
            assert(scene.frame == shot * TEN_MINUTES / FRAME, "the animation keeps time");
            print($"{10 * shot} min {scene.draw()}");
        }
    });
    return 0;
}
