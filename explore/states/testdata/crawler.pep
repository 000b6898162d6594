# origin: CPython 90155 (asyncio.Semaphore)
# A fair semaphore for tasks holds newcomers back while a wake is on its way. A waiter
# that is cancelled after it was chosen, but before it runs, passes the wake on.

import async;

const PERMITS = 2;
const CRAWLERS = 6;
const PAGES = 3;
const PATIENCE = 30;

struct Limiter {
    var free: int = PERMITS;
    var waiters: Deque<async.Channel<bool>> = Deque<async.Channel<bool>>();

    wake_next() {
        while (!waiters.is_empty) {
            if (waiters.pop_front().try_send(true)) {
                free -= 1;
                return;
            }
        }
    }

    acquire(): bool {
        if (free > 0) {
            free -= 1;
            return true;
        }
        var turn = async.Channel<bool>(1);
        waiters.push_back(turn);
        var chosen = turn.receive().is_ok();
        turn.close();
        if (async.is_cancelled()) {
            if (chosen || turn.try_receive().is_ok()) { release(); }
            return false;
        }
        return true;
    }

    release() {
        free += 1;
        wake_next();
    }
}

struct Crawl {
    var limiter: Limiter = Limiter();
    var in_flight: int = 0;
    var fetched: Map<String, int> = Map<String, int>();

    fetch(url: String, milliseconds: int) {
        if (!limiter.acquire()) { return; }
        in_flight += 1;
        assert(in_flight <= PERMITS, "no more fetches than permits");
        async.sleep(milliseconds);
        if (!async.is_cancelled()) { fetched[url] = fetched[url] + 1; }
        in_flight -= 1;
        limiter.release();
    }

    fetch_or_give_up(url: String, milliseconds: int) {
        var request = async.Task<void>.spawn_local(() => { fetch(url, milliseconds); });
        with (async.timeout(PATIENCE)) {
            if (request.join().is_ok()) { return; }
        }
        request.cancel();
        request.join();
    }
}

main(): int {
    async.run(() => {
        var crawl = Crawl();
        var crawlers = Array<async.Task<void>>();
        for (var site in 0..CRAWLERS) {
            crawlers.append(async.Task<void>.spawn_local(() => {
                for (var page in 0..PAGES) {
                    crawl.fetch_or_give_up($"site{site}/page{page}", 10 + 5 * ((site + page) % 3));
                }
            }));
        }
        for (var crawler in crawlers) { crawler.join(); }
        crawl.fetch("index/publish", 10);
        expect_equal(crawl.fetched["index/publish"], 1);
    });
    return 0;
}
