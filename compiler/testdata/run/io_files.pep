# Files. The same results must come from the real disk and from memory.
import io;
import process;
import text;

scratch(name: String): io.Path { return io.Directory.temp().join($"pepcheck-io-{process.id()}-{name}"); }

show<T>(result: io.IoResult<T>) { print(result.is_ok() ? "ok" : result.error().message); }

whole_files() {
    var (path, other) = (scratch("whole"), scratch("other"));
    print(path.exists());                                  # out: false
    print(io.File.open(path).error().is_not_found());      # out: true
    show(io.File.read_bytes(path));                        # out: No such file or directory
    show(io.File.write_text(path, "héllo"));               # out: ok
    print(path.exists());                                  # out: true
    print(io.File.read_to_string(path).value());           # out: héllo
    show(io.File.write_bytes(other, [0xff, 0, 1]));        # out: ok
    print(io.File.read_bytes(other).value().count);        # out: 3
    print(io.File.read_to_string(other).error().is_invalid_input()); # out: true
    show(io.File.rename(path, other));                     # out: ok
    print((path.exists(), io.File.read_to_string(other).value())); # out: (false, héllo)
    show(io.File.rename(path, other));                     # out: No such file or directory
    show(io.File.rename(other, other));                    # out: ok
    show(io.File.remove(other));                           # out: ok
    show(io.File.remove(other));                           # out: No such file or directory
}

options() {
    var path = scratch("options");
    print(io.OpenOptions().open(path).error().is_invalid_input());                          # out: true
    print(io.OpenOptions().read(true).create(true).open(path).error().is_invalid_input()); # out: true
    print(io.OpenOptions().write(true).open(path).error().is_not_found());                  # out: true
    var fresh = io.OpenOptions().write(true).create_new(true);
    fresh.open(path).value().write_all("abcdef").value();
    print(fresh.open(path).error().is_already_exists());   # out: true
    io.OpenOptions().append(true).open(path).value().print(12).value();
    var both = io.OpenOptions().read(true).write(true).create(true).open(path).value();
    var bytes = "x".bytes();
    print(both.read(bytes, 2).value());                    # out: 2
    print(text.Utf8.decode(bytes).value());                # out: xab
    print(both.write("CD".bytes()).value());               # out: 2
    print(both.read_string().value());                     # out: ef12
    print(both.read(bytes, 9).value());                    # out: 0
    print(io.File.read_to_string(path).value());           # out: abCDef12

    # Writing beyond a truncated end leaves zeros.
    io.OpenOptions().write(true).truncate(true).open(path).value();
    both.write_all("!").value();
    print(io.File.read_bytes(path).value() == "\0\0\0\0\0\0\0\0!".bytes()); # out: true
    io.File.remove(path).value();
}

handles() {
    var path = scratch("handles");
    var writer = io.File.create(path).value();
    var reader = io.File.open(path).value();
    show(writer.read(Array<u8>(), 1));                     # out: Bad file descriptor
    show(reader.write_all("no"));                          # out: Bad file descriptor

    # An open file outlives its name.
    io.File.remove(path).value();
    writer.print_line("one\r\n\ntwo").value();
    writer.print("three").value();
    show(writer.sync());                                   # out: ok
    for (var line in reader.lines()) { print($"<{line.value()}>"); } # out: <one> # out: <> # out: <two> # out: <three>
    show(writer.close());                                  # out: ok
    show(writer.close());                                  # out: ok
    print(writer.is_open());                               # out: false
    show(writer.write_all("late"));                        # out: Bad file descriptor
    show(writer.sync());                                   # out: Bad file descriptor

    var transfer = reader.into_transfer();
    print((reader.is_open(), io.File.adopt(transfer).is_ok(), io.File.adopt(transfer).is_ok())); # out: (false, true, false)
}

iterators() {
    var path = scratch("iterators");
    io.File.write_bytes(path, ['a', '\n', 0xc0, '\n', 'b']).value();
    for (var line in io.File.open(path).value().lines()) { print(line.is_ok()); }          # out: true # out: false
    for (var chunk in io.File.open(path).value().chunks(3)) { print(chunk.value().count); } # out: 3 # out: 2
    io.File.write_text(path, "x".repeat(20000) + "\n").value();
    for (var line in io.File.open(path).value().lines()) { print(line.value().size); }     # out: 20000
    io.File.remove(path).value();
}

folders() {
    var temp = io.Directory.temp();
    print(temp.exists());                                  # out: true
    show(io.File.create(temp));                            # out: Is a directory
    show(io.File.read_bytes(temp));                        # out: Is a directory
    show(io.File.create(scratch("absent").join("file")));  # out: No such file or directory
    show(io.File.create(io.Path("")));                     # out: No such file or directory
    print(io.Path("a").join("b").join("c.txt"));           # out: a/b/c.txt
    print((io.Path("a/").join("b"), io.Path("").join("b"), io.Path("a").join("/b"))); # out: (a/b, b, /b)

    # A file is no folder, for as long as it is there.
    var plain = scratch("plain");
    io.File.write_text(plain, "x").value();
    show(io.File.create(plain.join("x")));                 # out: Not a directory
    show(io.File.open(plain.join("x/y")));                 # out: Not a directory
    show(io.File.open(io.Path($"{plain}/")));              # out: Not a directory
    show(io.File.remove(plain.join("x")));                 # out: Not a directory
    show(io.File.rename(plain, plain.join("x")));          # out: Not a directory
    show(io.File.rename(scratch("absent"), plain.join("x"))); # out: Not a directory
    print(plain.join("x").exists());                       # out: false
    io.File.remove(plain).value();
    show(io.File.create(plain.join("x")));                 # out: No such file or directory

    var sink = io.Path("/dev/null");
    print(!sink.exists() || io.File.write_text(sink, "gone").is_ok() && io.File.read_bytes(sink).value().is_empty); # out: true

    # Two spellings name one file.
    var name = $"pepcheck-io-{process.id()}-spelling";
    io.File.write_text(temp.join(".").join(name), "same").value();
    print(io.File.read_to_string(temp.join(name)).value()); # out: same
    io.File.remove(temp.join(name)).value();
}

streams() {
    var out = io.File.stdout();
    out.print_line((1, "two")).value();                    # out: (1, two)
    out.close().value();
    io.File.stdout().write_all("still open\n").value();    # out: still open
    io.File.stderr().print_line("not on standard output").value();
    print(io.File.stdin().read_all().value().count);       # out: 0
}

main() {
    whole_files();
    options();
    handles();
    iterators();
    folders();
    streams();
}
