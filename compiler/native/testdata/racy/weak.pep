# Which thread drops the last reference decides who runs the destructor, and what a Weak gives.
import async;

[Shared]
struct Session {
    const number: int = 5;
    destruct { print("closed"); }
}

start(session: Session): async.Thread {
    return async.Thread.spawn(() => { print(session.number); });
}

main(): int {
    var session = Session();
    var weak = Weak<Session>(session);
    var user = start(session);
    session = __null;
    with (var again = weak) { print(again !== __null); }
    user.join();
    return 0;
}
