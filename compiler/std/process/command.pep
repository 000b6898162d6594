# Child processes. Only a run on OS threads has them.

import async;
import io;
import os;

[__Intrinsic] __child_start(words: __text, environment: __text, folder: __text, streams: __text, pipes: __buffer<byte>): long {}
[__Intrinsic] __child_exec(words: __text, environment: __text, folder: __text): long {}
[__Intrinsic] __child_wait(id: long, waits: bool): long {}
[__Intrinsic] __child_kill(id: long): long {}

export enum Stream { Inherit, Pipe, Null }

export struct Output {
    var status: ExitStatus;
    var stdout: String;
    var stderr: String;

    construct(status: ExitStatus, stdout: String, stderr: String) { (this.status, this.stdout, this.stderr) = (status, stdout, stderr); }
}

export struct ExitStatus {
    var _code: int;
    var _signal: int;

    construct(code: int = 0, signal: int = 0) { (_code, _signal) = (code, signal); }

    success(): bool { return _code == 0 && _signal == 0; }
    code(): int? { return _signal == 0 ? _some(_code) : Optional<int>.Empty; }
    signal(): int? { return _signal != 0 ? _some(_signal) : Optional<int>.Empty; }
    to_string(): String { return _signal == 0 ? $"exit code {_code}" : $"signal {_signal}"; }
}

export extend ExitStatus with ToString;

export struct Command {
    var program: String;
    var _arguments: String[] = Array<String>();
    var _changes: HashMap<String, String?> = HashMap<String, String?>();
    var _cleared: bool;
    var _folder: io.Path = io.Path();
    var _streams: Stream?[] = [Optional<Stream>.Empty, Optional<Stream>.Empty, Optional<Stream>.Empty];

    construct(program: String) { this.program = program; }

    argument(value: String): Command { return arguments([value]); }

    arguments(values: String[]): Command {
        _arguments.append_all(values);
        return this;
    }

    environment(name: String, value: String): Command { return _change(name, _some(value)); }
    remove_environment(name: String): Command { return _change(name, Optional<String>.Empty); }

    clear_environment(): Command {
        _cleared = true;
        _changes.clear();
        return this;
    }

    working_directory(path: io.Path): Command {
        _folder = path;
        return this;
    }

    stdin(stream: Stream): Command { return _connect(0, stream); }
    stdout(stream: Stream): Command { return _connect(1, stream); }
    stderr(stream: Stream): Command { return _connect(2, stream); }

    spawn(): io.IoResult<Child> { return _start(Stream.Inherit, Stream.Inherit); }

    run(): io.IoResult<Output> {
        var child = _start(Stream.Null, Stream.Pipe)?;
        child.stdin().close();
        var (errors, complaints) = (child.stderr().into_transfer(), async.Channel<String>());
        var reader = async.Thread.spawn(() => { complaints.send(_drained(io.File.adopt(errors))); });
        var (stdout, stderr) = (_drained(io.IoResult<io.File>.Ok(child.stdout())), complaints.receive().value());
        reader.join();
        return io.IoResult<Output>.Ok(Output(child.wait()?, stdout, stderr));
    }

    exec(): io.IoError {
        for (var stream in _streams) {
            if (stream.value_or(Stream.Inherit) != Stream.Inherit) { return io.IoError(-io._INVALID, "exec can only inherit the standard streams"); }
        }
        var texts = _texts();
        return texts.is_err() ? texts.error() : io._io_error(__child_exec(texts.value().0, texts.value().1, _folder._name._text));
    }

    _change(name: String, value: String?): Command {
        _changes[name] = value;
        return this;
    }

    _connect(index: ulong, stream: Stream): Command {
        _streams[index] = _some(stream);
        return this;
    }

    # The words and the environment, as the intrinsics take them.
    _texts(): io.IoResult<(__text, __text)> {
        if (__simulated()) { __unmodelled($"the program starts the child process '{program}'"._text); }
        var (words, variables) = (Array<String>(), Array<String>());
        words.append(program);
        words.append_all(_arguments);
        for (var (name, value) in os.environment_variables()) {
            if (!_cleared && !_changes.contains(name)) { variables.append($"{name}={value}"); }
        }
        for (var (name, change) in _changes) {
            if (change is Value(value)) { variables.append($"{name}={value}"); }
        }
        return io.IoResult<(__text, __text)>.Ok((_terminated(words)?, _terminated(variables)?));
    }

    _start(input: Stream, output: Stream): io.IoResult<Child> {
        var (words, variables) = _texts()?;
        var streams = "";
        for (var index in 0..3) {
            streams.append(match (_streams[index].value_or(index == 0 ? input : output)) { Inherit => "i", Pipe => "p", Null => "n" });
        }
        var pipes = Array<u8>();
        var id = __child_start(words, variables, _folder._name._text, streams._text, pipes._items);
        if (id < 0) { return io._io_failure<Child>(id); }
        var child = Child();
        child._id = id;
        var handles = _split(io._text_of(pipes), " ");
        for (var index in 0..3) { child._pipes[index] = io.File._of(long.parse(handles[index]).value()); }
        return io.IoResult<Child>.Ok(child);
    }
}

_terminated(texts: String[]): io.IoResult<__text> {
    var all = "";
    for (var text in texts) {
        if (text.contains("\0")) { return io._io_refusal<__text>(io._INVALID, "an argument or a variable holds a zero byte"); }
        all.append(text + "\0");
    }
    return io.IoResult<__text>.Ok(all._text);
}

# A stream that is not piped gives nothing.
_drained(pipe: io.IoResult<io.File>): String {
    return pipe.is_ok() && pipe.value().is_open() ? _decode_lossy(pipe.value().read_all().value()) : "";
}

[NotCopyable("owns a child process and cannot be copied")]
export struct Child {
    var _id: long;
    var _pipes: io.File[] = [io.File(), io.File(), io.File()];
    var _status: ExitStatus? = Optional<ExitStatus>.Empty;

    id(): ulong { return _id; }
    stdin(): io.File { return _pipes[0]; }
    stdout(): io.File { return _pipes[1]; }
    stderr(): io.File { return _pipes[2]; }

    wait(): io.IoResult<ExitStatus> {
        stdin().close();
        return io.IoResult<ExitStatus>.Ok((_collect(true)?).value());
    }

    try_wait(): io.IoResult<ExitStatus?> { return _collect(false); }
    kill(): io.IoResult<void> { return io._io_done(_status ? 0 : _id == 0 ? _NO_CHILD : __child_kill(_id)); }

    _collect(waits: bool): io.IoResult<ExitStatus?> {
        if (!_status) {
            var id = _id;
            var ending = id == 0 ? _NO_CHILD : waits ? io._off_worker<long>(() => __child_wait(id, true)) : __child_wait(id, false);
            if (ending >= 0) {
                _status = _some(ExitStatus((ending & 0xffffffff) as int, (ending >> 32) as int));
            } else if (ending != io._WOULD_BLOCK) {
                return io._io_failure<ExitStatus?>(ending);
            }
        }
        return io.IoResult<ExitStatus?>.Ok(_status);
    }
}

const _NO_CHILD: long = -9;
