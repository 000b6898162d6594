# clocks: idle=none any=none
# Time passes while the threads spin, though the one that reads the clock has no branch on it.
import async;
import os;

main() { var ch = async.Channel<os.Instant>(1); var d = os.Instant.now() + os.Duration.from_milliseconds(5);
  var t = async.Thread.spawn(() => { while (ch.send(os.Instant.now())) {} });
  while (ch.receive().value() < d) {} ch.close(); t.join(); }
