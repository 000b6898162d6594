import async;

main() {
    print("ready");
    for (var second in 0..600) {
        async.sleep(1000);
    }
}
