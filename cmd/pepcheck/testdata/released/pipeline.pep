import async;

main() {
    var jobs = async.Channel<int>(2);
    var producer = async.Thread.spawn(() => {
        for (var i in 0..5) { jobs.send(i); }
        jobs.close();
    });
    for (var job in jobs) { print(job); }
    producer.join();
}
