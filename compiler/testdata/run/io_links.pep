# Links, modes, times, locks, patterns and the working folder. Built programs do the same on a real disk.
import io;
import process;

listed(pattern: String): String {
    var names = Array<String>();
    for (var path in io.glob(pattern)) { names.append(path.to_string()); }
    return " ".join(names);
}

links() {
    var (latest, up, lost) = (io.Path("a/latest"), io.Path("a/b/up"), io.Path("lost"));
    io.File.symlink(io.Path("b/two.md"), latest).value();
    io.Directory.symlink(io.Path(".."), up).value();
    io.File.symlink(io.Path("made"), lost).value();
    print($"{io.File.read_to_string(up.join("b/up/latest")).value()} {latest.read_link().value()}"); # out: 2 b/two.md
    print($"{latest.symlink_metadata().value().is_symlink} {latest.metadata().value().size} {up.is_directory()}"); # out: true 1 true
    print(latest.canonicalize().value() == io.Path("a/b/two.md").canonicalize().value()); # out: true
    print($"{lost.exists()} {io.File.symlink(up, lost).error().kind().name()}"); # out: false AlreadyExists
    print($"{io.Path("a").read_link().error().kind().name()} {io.Directory.remove(up).error().kind().name()}"); # out: InvalidInput NotADirectory
    print(io.OpenOptions().write(true).create_new(true).open(lost).error().is_already_exists()); # out: true
    io.File.write_text(lost, "through").value();
    io.File.rename(lost, io.Path("found")).value();
    print(io.File.read_to_string(io.Path("found")).value()); # out: through
    io.File.remove(io.Path("found")).value();
    print(io.File.read_to_string(io.Path("made")).value()); # out: through
}

patterns() {
    print(listed("**/*.{pep,md}")); # out: a/b/two.md a/one.pep
    print(listed("a/**")); # out: a a/b a/b/two.md a/b/up a/latest a/one.pep
    print(listed("?/*/u[o-q]/[!l]*")); # out: a/b/up/b a/b/up/one.pep
    print($"[{listed("absent/**")}] {listed("{made,absent}")}"); # out: [] made
    var verdicts = "";
    for (var (pattern, path) in [
        ("a/**/z", "a/z"), ("**/b/**/c", "b/x/b/y/c"), ("*a*b", "xaab"), ("?", "é"), ("[]a]", "]"), ("[a-]", "-"), ("[x", "[x"),
        ("{a,{b,c}d}e", "cde"), ("{a", "{a"), ("*", "a/b"), ("[^a-c]", "b"), ("a/**/z", "a/z/y"), ("a*", "b"), ("{a,{b,c}d}e", "ade"),
    ]) { verdicts += io.glob_matches(pattern, path) ? "y" : "n"; }
    print(verdicts); # out: yyyyyyyyynnnnn
}

stamps() {
    var path = io.Path("tool");
    var file = io.OpenOptions().write(true).create(true).mode(384).open(path).value();
    print($"{file.path} {path.metadata().value().permissions} {process.is_executable(path)}"); # out: tool 384 false
    file.set_executable(true).value();
    print($"{process.find_executable("./tool").value()} {process.find_executable("./made").is_empty()}"); # out: ./tool true
    path.set_read_only(true).value();
    file.set_modified(1500000000).value();
    path.set_accessed(7000000000).value();
    var seen = file.metadata().value();
    print($"{seen.permissions} {seen.read_only} {seen.modified}"); # out: 320 true 1500000000
    file.write_all("x").value();
    print(path.metadata().value().modified > 1500000000); # out: true
    print($"{io.Path("absent").set_modified(0).error().is_not_found()} {io.File().set_permissions(0).is_err()}"); # out: true true
}

locks() {
    var (one, other) = (io.File.open(io.Path("made")).value(), io.File.open(io.Path("made")).value());
    one.lock_shared().value();
    print($"{other.try_lock().value()} {other.try_lock_shared().value()}"); # out: false true
    other.unlock().value();
    one.lock().value();
    print($"{one.try_lock().value()} {other.try_lock_shared().value()}"); # out: true false
    one.close().value();
    print($"{other.try_lock().value()} {one.lock().is_err()}"); # out: true true
}

main() {
    var (before, top) = (process.working_directory().value(), io.Directory.temp().join($"pepcheck-links-{process.id()}"));
    io.Directory.create_all(top.join("a/b")).value();
    process.change_working_directory(top).value();
    io.File.write_text(io.Path("a/one.pep"), "1").value();
    io.File.write_text(top.join("a/b/two.md"), "2").value();
    links();
    patterns();
    stamps();
    locks();
    print(io.Directory.set_current(io.Path("made")).error().is_not_a_directory()); # out: true
    io.Directory.set_current(before).value();
    io.Directory.remove_all(top).value();
    print($"{top.exists()} {io.IoError().kind().name()}"); # out: false Other
}
