import async;

main() {
    var replies = async.Channel<int>();
    var server = async.Thread.spawn(() => {
        async.Thread.sleep(20);
        replies.send(1);
    });
    var limit = async.timeout(1000);
    assert(replies.receive_for(10).is_ok() || limit.is_expired(), "no reply");
    server.join();
}
