# expect: verified --faults net
# The server remembers the requests that it has applied, so a retry is harmless.
import async;
import io;

# Each request is "ID AMOUNT". It serves until it is cancelled.
serve(listener: io.TcpListener, account: Account) {
    while (!async.is_cancelled()) {
        if (listener.accept() is Ok(accepted)) {
            for (var line in accepted.0.lines()) {
                if (line.is_err()) { break; }
                var (id, amount) = line.value().split_once(" ").value();
                if (!account.applied.contains(id)) {
                    account.applied.append(id);
                    account.balance += long.parse(amount).value();
                }
                accepted.0.print_line("ok");
            }
        }
    }
}

struct Account {
    var balance: long;
    var applied: String[] = Array<String>();
}

try_deposit(server: io.SocketAddress, request: String): io.IoResult<bool> {
    var stream = io.TcpStream.connect(server)?;
    stream.print_line(request)?;
    for (var reply in stream.lines()) { return io.IoResult<bool>.Ok((reply?) == "ok"); }
    return io.IoResult<bool>.Ok(false);
}

deposit(server: io.SocketAddress, id: String, amount: long): bool {
    for (var attempt in 0..3) {
        if (try_deposit(server, $"{id} {amount}").ok_or(false)) { return true; }
    }
    return false;
}

main() {
    async.run(() => {
        var listener = io.TcpListener.bind(io.SocketAddress.parse("127.0.0.1:0").value()).value();
        var account = Account();
        async.Task<void>.spawn_local(() => { serve(listener, account); });
        if (deposit(listener.local_address().value(), "a", 100)) {
            assert(account.balance == 100, $"one deposit of 100 leaves {account.balance}");
        }
    });
}
