import io;
import os;
import process;
import [Directory, File, Path, SeekFrom] from io;

code<T>(result: io.IoResult<T>): int { return result.is_ok() ? 0 : result.error().code; }

names(folder: Path): String {
    var found = Array<String>();
    for (var listed in Directory.open(folder).value()) {
        var entry = listed.value();
        found.append(entry.name + (entry.is_directory ? "/" : ""));
    }
    found.sort();
    var all = "";
    for (var name in found) { all.append(name + " "); }
    return all + ".";
}

main() {
    var top = Directory.temp().join($"pepcheck-folders-{process.id()}");
    var deep = top.join("a/b");
    print($"{code(Directory.create(deep))} {code(Directory.create_all(deep))} {code(Directory.create(deep))} {code(Directory.create_all(deep))}"); # out: 2 0 17 0
    File.write_text(deep.join("../f"), "12345").value();
    var plain = top.join("a/./f");
    print($"{names(top.join("a"))} {names(deep)} {plain.is_file()} {plain.is_directory()} {deep.is_directory()} {deep.is_file()}"); # out: b/ f . . true false true false
    print($"{code(Directory.remove(top))} {code(Directory.remove(plain))} {code(File.remove(deep))} {code(Directory.open(plain))}"); # out: 39 20 21 20
    print($"{code(Directory.create_all(plain))} {code(Directory.create(plain.join("x")))} {code(top.join("no").metadata())} {code(File.create(deep))}"); # out: 17 20 2 21
    print(deep.join("..//b/").canonicalize().value() == top.canonicalize().value().join("a/b")); # out: true
    print($"{File.copy(plain, deep.join("g")).value()} {deep.join("g").metadata().value().size} {code(File.copy(plain, deep.join("../f")))}"); # out: 5 5 22

    Directory.remove_all(top.join("a")).value();
    print($"{names(top)} {plain.exists()} {code(File.create(plain))} {code(Directory.remove_all(deep))}"); # out: . false 2 2
    Directory.create(top.join("a/")).value();
    print(names(top.join("a"))); # out: .
    Directory.remove_all(top).value();
    print(top.exists()); # out: false
}
---
import io;
import process;

main() {
    var path = io.Directory.temp().join($"pepcheck-seek-{process.id()}");
    var file = io.OpenOptions().read(true).write(true).create(true).open(path).value();
    file.write_all("abcdef");
    print($"{file.seek_current(-4).value()} {file.read_string().value()} {file.seek(io.SeekFrom.End(2)).value()} {file.seek_start(-1).error().is_invalid_input()}"); # out: 2 cdef 8 true
    file.write_all("z");
    print($"{file.metadata().value().size} {io.File.read_bytes(path).value()[7]}"); # out: 9 0
    file.set_length(2).value();
    var appender = io.OpenOptions().append(true).open(path).value();
    appender.write_all("!");
    print($"{appender.seek_current(0).value()} {io.File.read_to_string(path).value()} {io.File.open(path).value().set_length(0).is_err()}"); # out: 3 ab! true
    file.close();
    print($"{file.seek_start(0).error().code} {file.metadata().error().code}"); # out: 9 9
    io.File.remove(path).value();
}
---
import [Path] from io;

shown<T>(value: T?): String { return value ? $"{value.value()}" : "-"; }

describe(path: Path) {
    print($"{shown(path.parent())}|{shown(path.file_name())}|{shown(path.file_stem())}|{shown(path.extension())}|{path.with_extension("md")}|{path.normalize()}|{path.components().count}");
}

main() {
    describe(Path("/x//y.tar.gz/")); # out: /x|y.tar.gz|y.tar|gz|/x//y.tar.md|/x/y.tar.gz|3
    describe(Path("/.rc")); # out: /|.rc|.rc|-|/.rc.md|/.rc|2
    describe(Path("./p/../../q.")); # out: ./p/../..|q.|q||./p/../../q.md|../q.|5
    describe(Path("p/..")); # out: p|-|-|-|p/..|.|2
    describe(Path("/../p")); # out: /..|p|p|-|/../p.md|/p|3
    describe(Path("/")); # out: -|-|-|-|/|/|1
    describe(Path("")); # out: -|-|-|-|||0
}
---
import io;

main() {
    var base = Uri.parse("https://ann@example.test:8443/shop/cart?n=1#top").value();
    print($"{base.authority().value()} {base.path_and_query()} {base.resolve(Uri.parse("../help?q").value())}"); # out: ann@example.test:8443 /shop/cart?n=1 https://ann@example.test:8443/help?q
    print($"{Uri.decode("a%20%C3%A9").value()} {Uri.decode("%4").is_err()} {Uri.parse("http://h:99999").is_err()}"); # out: a é true true

    var writer = io.ByteWriter();
    writer.print_line("one");
    writer.write_all("two".bytes());
    for (var line in io.ByteReader(writer.bytes).lines()) { print(line.value()); }
    # out: one
    # out: two
}
