import io;
import os;
import process;

main() {
    var script = "printf '%s,' \"$A\" \"$(pwd)\"; printf oops >&2; exit 3";
    var out = process.Command("sh").arguments(["-c", script]).environment("A", "b c").working_directory(io.Path("/")).run().value();
    print($"{out.stdout} {out.stderr} {out.status}"); # out: b c,/, oops exit code 3

    var cat = process.Command("cat").stdin(process.Stream.Pipe).stdout(process.Stream.Pipe).spawn().value();
    cat.stdin().write_all("piped");
    print(cat.try_wait().value().is_empty()); # out: true
    cat.stdin().close();
    print($"{cat.stdout().read_string().value()} {cat.wait().value().success()}"); # out: piped true

    var sleeper = process.Command("sleep").argument("60").spawn().value();
    sleeper.kill();
    print(sleeper.wait().value()); # out: signal 9
    print(process.Command("no-such-program").run().error().is_not_found()); # out: true

    var stop = process.signals([process.Signal.Terminate]);
    process.Command("sh").arguments(["-c", $"kill {process.id()}"]).run();
    print(stop.receive().value() == process.Signal.Terminate); # out: true
    print($"{os.page_size() >= 4096} {os.hostname().is_empty}"); # out: true false

    print($"{process.executable_path().value().is_file()} {process.find_companion("sh").value().is_absolute()}"); # out: true true
    print(process.Command("no-such-program").exec().is_not_found()); # out: true
    print(process.Command("sh").stdout(process.Stream.Null).exec().is_invalid_input()); # out: true
    process.Command("sh").arguments(["-c", $"test $$ = {process.id()} && echo $WORD $(pwd)"]).environment("WORD", "replaced").working_directory("/").exec();
    # out: replaced /
    print("not reached");
}
