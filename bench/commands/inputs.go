package commands

import (
	"fmt"
	"strings"

	"pepcheck/bench/internal/scaling"
)

func tests(size int) string {
	return "import async;\n" + scaling.Repeat(size, `
[Test]
delivers_%[1]d() {
    var values = async.Channel<int>(1);
    var sender = async.Thread.spawn(() => { values.send(%[1]d); });
    expect_equal(values.receive().value(), %[1]d);
    sender.join();
}
`)
}

func functions(size int) string {
	return "import async;\n" + scaling.Repeat(size, `
struct Account%[1]d { var balance: int; }

deposit_%[1]d(amount: int) {
    var account = async.Mutex<Account%[1]d>(Account%[1]d());
    with (var a = account.lock()) {
        a.balance += amount;
        assert(a.balance == %[1]d, "the deposit arrives");
    }
}
`) + "\nmain() {\n" + scaling.Repeat(size, "    deposit_%[1]d(%[1]d);\n") + "}\n"
}

// history returns overlapping sends and receives on one channel.
func history(size int) string {
	var text strings.Builder
	text.WriteString(`{"object": "jobs", "model": "channel"}` + "\n")
	for i := range size / 2 {
		fmt.Fprintf(&text, `{"object": "jobs", "client": %d, "op": "send", "args": [%d], "result": true, "call": %d, "return": %d}`+"\n", i%4, i, 10*i, 10*i+35)
		fmt.Fprintf(&text, `{"object": "jobs", "client": %d, "op": "receive", "result": %d, "call": %d, "return": %d}`+"\n", 4+i%4, i, 10*i+5, 10*i+40)
	}
	return text.String()
}
